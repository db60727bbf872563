mod campaigns;
mod defteval;
mod general;
mod mining;
mod support;
