//! The Java front end: loads a Maven project, lowers it, runs cases on it, and writes and verifies its tests.
