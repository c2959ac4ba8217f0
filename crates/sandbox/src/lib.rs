//! Spawns, confines and kills processes.
