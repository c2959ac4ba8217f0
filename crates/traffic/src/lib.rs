//! Reads capture files and turns their records into seeds.
