import numba

from perron.engines.native import compiler


def test_a_users_function_without_a_module_compiles_unannounced():
    def double(x):
        return 2 * x

    double.__module__ = None  # as `exec` leaves it
    with numba.core.event.install_listener("numba:compile", notice := compiler._CompileNotice()):
        assert numba.njit(double)(21) == 42
    assert not notice.given
