//! Explores a project and chooses the tests to keep.
