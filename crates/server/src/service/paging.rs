//! Lists that are read one page at a time, each from where the last ended.

/// Cuts rows that were read with one to spare down to a page. Returns its last row, if another page follows.
pub fn cut<Row>(rows: &mut Vec<Row>, page: usize) -> Option<&Row> {
    let has_more = rows.len() > page;
    rows.truncate(page);
    rows.last().filter(|_| has_more)
}
