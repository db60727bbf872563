mod defteval;
mod extraction;
mod general;
mod mining;
mod senses;
mod spans;
mod support;
