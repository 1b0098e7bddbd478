//! Aggregates whose result for no rows is not NULL.

use anyhow::Result;
use sparkwasm::aggregate;

/// Defines an aggregate whose state is one count.
macro_rules! counter {
    ($(#[$docs:meta])* $name:ident { $($methods:tt)* }) => {
        struct $name(i64);

        $(#[$docs])*
        #[aggregate]
        impl $name {
            fn new() -> Self {
                Self(0)
            }

            fn merge(&mut self, other: Self) {
                self.0 += other.0;
            }

            fn save(&self) -> Vec<u8> {
                self.0.to_le_bytes().to_vec()
            }

            fn load(serialized: &[u8]) -> Result<Self> {
                Ok(Self(i64::from_le_bytes(serialized.try_into()?)))
            }

            $($methods)*
        }
    };
}

counter! {
    /// As `count(value)`.
    CountValues {
        fn update(&mut self, _value: i64) {
            self.0 += 1;
        }

        fn finish(&self) -> i64 {
            self.0
        }
    }
}

counter! {
    /// As `count(*)`.
    CountRows {
        fn update(&mut self, _value: Option<i64>) {
            self.0 += 1;
        }

        fn finish(&self) -> i64 {
            self.0
        }
    }
}

counter! {
    /// As `nullif(count(value), 3)`: NULL for three values, but 0 for no rows.
    CountUnlessThree {
        fn update(&mut self, _value: i64) {
            self.0 += 1;
        }

        fn finish(&self) -> Option<i64> {
            (self.0 != 3).then_some(self.0)
        }
    }
}
