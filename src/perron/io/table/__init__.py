"""Any table, not only edges or vertices. `load` is the way in.

Each column's type is guessed from the head of the file, and every chunk notes what it really held.
Where the whole input overturns a guess, it is read again, so no value is lost or bent to fit.
"""
