//! The Tallyard server and command line.
