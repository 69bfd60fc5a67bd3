//! Choosing the feature templates.

use windowing::Window;

use super::Recipe;

/// A set of feature templates.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Features {
    /// [`Recipe::paper_features`].
    Paper,
    /// [`Window::rich`].
    Rich,
    /// A user's own.
    Templates(Window),
}

impl Features {
    /// The built-in set called `paper` or `rich`. Front ends take any other word for a file.
    pub fn named(name: &str) -> Option<Self> {
        match name.to_lowercase().as_str() {
            "paper" => Some(Self::Paper),
            "rich" => Some(Self::Rich),
            _ => None,
        }
    }

    pub(crate) fn to_window(&self, n_columns: usize) -> Window {
        match self {
            Self::Paper => Recipe::paper_features(n_columns),
            Self::Rich => Window::rich(n_columns),
            Self::Templates(window) => window.clone(),
        }
    }
}
