//! The local encoder and the clients for optional language models.
