//! The models that the engine can be given.
