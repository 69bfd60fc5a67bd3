//! The flags that describe the format of a table.

use clap::Args;
use encoding_rs::Encoding;
use instances::LineFormat;

use super::values::parse_positive;

/// `-F`, `-l`, `-N`, `-T` and `--encoding`. A clap command can flatten them into its own arguments.
#[derive(Args, Clone, Default)]
pub struct TableArguments {
    /// C4.5, Columns, Tabbed, ARFF, Compact, Sparse or Binary [default: by the first line]
    #[arg(short = 'F', long, value_name = "FORMAT")]
    pub(crate) format: Option<String>,
    /// The characters of a Compact field
    #[arg(short = 'l', long, value_name = "N", value_parser = parse_positive)]
    pub(crate) field_length: Option<usize>,
    /// The number of Sparse or Binary features
    #[arg(short = 'N', long = "features", value_name = "N", value_parser = parse_positive)]
    pub(crate) n_features: Option<usize>,
    /// The class's field, from 1 [default: the last]
    #[arg(short = 'T', long, value_name = "N", value_parser = parse_positive)]
    pub(crate) class_field: Option<usize>,
    /// The text encoding, such as latin1 [default: UTF-8, or what a byte-order mark says]
    #[arg(long, value_name = "NAME", value_parser = parse_encoding)]
    pub(crate) encoding: Option<&'static Encoding>,
}

impl TableArguments {
    pub(crate) fn parse_format(&self) -> Result<Option<LineFormat>, &'static str> {
        let Some(name) = &self.format else {
            return Ok(self.field_length.map(LineFormat::Compact));
        };
        let n_features = self
            .n_features
            .ok_or("Sparse and Binary need -N, the number of features");
        Ok(Some(match name.to_ascii_lowercase().as_str() {
            "c4.5" | "c45" => LineFormat::C45,
            "columns" | "column" => LineFormat::Columns,
            "tabbed" => LineFormat::Tabbed,
            "arff" => LineFormat::Arff,
            "compact" => LineFormat::Compact(
                self.field_length
                    .ok_or("Compact needs -l, the length of a field")?,
            ),
            "sparse" => LineFormat::Sparse(n_features?),
            "binary" | "sparsebin" => LineFormat::Binary(n_features?),
            _ => {
                return Err(
                    "-F: the formats are C4.5, Columns, Tabbed, ARFF, Compact, Sparse and Binary",
                );
            }
        }))
    }
}

pub fn parse_encoding(name: &str) -> Result<&'static Encoding, String> {
    Encoding::for_label_no_replacement(name.as_bytes())
        .ok_or_else(|| format!("{name:?} is not a known encoding"))
}
