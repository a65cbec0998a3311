"""Stop a run as Ctrl-C would, and continue it."""

import pytest

from perron.model import progress
from perron.run import checkpoints


def interrupt(algorithm, graph, after):
    """Run until round `after` is saved."""

    def stop(step, done, total):
        if done == after:
            raise KeyboardInterrupt

    token = progress.listener.set(stop)
    try:
        with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(checkpoints, "_WORK_PER_SAVE", 0)
            algorithm(graph)
    finally:
        progress.listener.reset(token)


def resumed(algorithm, make_graph, folder, after):
    interrupt(algorithm, make_graph(checkpoint_dir=folder), after)
    result = algorithm(make_graph(checkpoint_dir=folder, resume=True))
    assert result.record["resumed_after"] == after
    return result
