//! Generated text against references. The unit is the item.

mod bleu;
mod chrf;
mod corpus;
mod rouge;
mod texts;
mod tokenizers;
mod vocabulary;

pub(crate) use bleu::Bleu;
pub(crate) use chrf::Chrf;
pub(crate) use rouge::Rouge;
pub use rouge::{RougeOptions, RougeScore, RougeVariant, rouge};
pub(crate) use texts::Texts;
pub use tokenizers::RougeTokenizer;
