//! The names of the five panes.

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Pane {
    #[default]
    Sessions,
    Live,
    Cost,
    Hooks,
    Inventory,
}

impl Pane {
    pub const ALL: [Self; 5] = [Self::Sessions, Self::Live, Self::Cost, Self::Hooks, Self::Inventory];

    pub fn title(self) -> &'static str {
        match self {
            Self::Sessions => "1 Sessions",
            Self::Live => "2 Live",
            Self::Cost => "3 Cost",
            Self::Hooks => "4 Hooks",
            Self::Inventory => "5 Inventory",
        }
    }

    /// The title on the pane itself, where there is more room than in a list of panes.
    pub fn full_title(self) -> &'static str {
        if self == Self::Hooks { "4 Hooks and settings" } else { self.title() }
    }

    /// The pane with the lowest number gets room first.
    pub fn precedence(self) -> u8 {
        match self {
            Self::Sessions => 0,
            Self::Live => 1,
            Self::Hooks => 2,
            Self::Cost => 3,
            Self::Inventory => 4,
        }
    }
}
