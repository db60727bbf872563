//! Turns CodaLab and Codabench bundles into competition folders.
