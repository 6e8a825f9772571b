//! Enums whose variants have one fixed name in JSON, in SQL and on the command line.

/// Defines an enum with `ALL`, `as_str`, `Display`, `FromStr` and serde support.
///
/// Parsing ignores letter case and surrounding space, and its error lists the choices.
macro_rules! named_enum {
    (
        $(#[$meta:meta])*
        $visibility:vis enum $name:ident {
            $($(#[$variant_meta:meta])* $variant:ident = $text:literal,)+
        }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
        #[non_exhaustive]
        $visibility enum $name {
            $($(#[$variant_meta])* #[serde(rename = $text)] $variant,)+
        }

        impl $name {
            /// Every value.
            $visibility const ALL: &[Self] = &[$(Self::$variant),+];

            /// The value's name on every surface.
            $visibility fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)+
                }
            }
        }

        #[cfg(feature = "openapi")]
        impl utoipa::ToSchema for $name {}

        #[cfg(feature = "openapi")]
        impl utoipa::PartialSchema for $name {
            fn schema() -> utoipa::openapi::RefOr<utoipa::openapi::Schema> {
                $crate::domain::openapi::one_of(&[$($text),+])
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.as_str())
            }
        }

        impl std::str::FromStr for $name {
            type Err = $crate::domain::Error;

            fn from_str(text: &str) -> $crate::domain::Result<Self> {
                let named = |value: &Self| value.as_str().eq_ignore_ascii_case(text.trim());
                Self::ALL.iter().copied().find(named).ok_or_else(|| {
                    let choices = [$($text),+].join(", ");
                    // `WritePolicy` is a policy.
                    let name = stringify!($name);
                    let what = name[name.rfind(char::is_uppercase).unwrap_or(0)..].to_lowercase();
                    $crate::domain::Error::invalid(format!("unknown {what}; use one of: {choices}"))
                })
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(from: D) -> std::result::Result<Self, D::Error> {
                String::deserialize(from)?.parse().map_err(serde::de::Error::custom)
            }
        }
    };
}

pub(crate) use named_enum;
