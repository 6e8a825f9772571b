//! Projects, and how the current one is found.

mod checkout;
