mod defteval;
mod general;
mod support;
