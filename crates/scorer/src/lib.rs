//! Scorers for shared tasks.
