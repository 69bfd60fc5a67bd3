//! The value of `--label-map`.

use std::collections::BTreeMap;

/// The replacement for each label.
pub type LabelMap = BTreeMap<String, String>;

/// Parses `OLD=NEW` entries that are separated by commas.
///
/// A comma ends an entry only after its `NEW`, so `OLD` may contain commas, as in `B-PER,B-ORG=B-PER`.
/// `\,` is a comma that never ends an entry.
pub fn parse_label_map(text: &str) -> Result<LabelMap, String> {
    let mut map = LabelMap::new();
    for entry in split_entries(text) {
        let entry = entry.replace("\\,", ",");
        let (old, new) = entry
            .rsplit_once('=')
            .ok_or_else(|| format!("{entry:?} is not OLD=NEW, as in 0=O,1=B-PER"))?;
        let (old, new) = (old.trim(), new.trim());
        if let Some(previous) = map.insert(old.to_owned(), new.to_owned())
            && previous != new
        {
            return Err(format!(
                "{old:?} is mapped to both {previous:?} and {new:?}"
            ));
        }
    }
    Ok(map)
}

fn split_entries(text: &str) -> Vec<&str> {
    let (mut entries, mut start) = (Vec::new(), 0);
    for (comma_index, _) in text.match_indices(',') {
        let entry = &text[start..comma_index];
        let has_replacement = entry
            .rsplit_once('=')
            .is_some_and(|(_, new)| !new.is_empty());
        if has_replacement && !entry.ends_with('\\') {
            entries.push(entry);
            start = comma_index + 1;
        }
    }
    if entries.is_empty() || !text[start..].trim().is_empty() {
        entries.push(&text[start..]);
    }
    entries
}
