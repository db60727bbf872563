//! Links that switch between the parts of a page, as `ui::pills` shows them.

pub struct Link {
    pub address: String,
    pub text: String,
    pub is_current: bool,
}

impl Link {
    pub fn new(address: String, text: &str, is_current: bool) -> Self {
        Self { address, text: text.to_owned(), is_current }
    }
}
