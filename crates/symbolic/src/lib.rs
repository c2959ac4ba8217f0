//! Executes the IR symbolically and solves path conditions with Z3.
