//! Competition definitions, archives and rules.
