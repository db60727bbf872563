mod campaigns;
mod defteval;
mod general;
mod support;
