//! The product's nouns, as plain data. The rules change them and the store keeps them.

/// Declares an enum of plain words that read the same in JSON, SQL, flags and messages.
macro_rules! words {
    ($(#[$meta:meta])* $name:ident { $($(#[$doc:meta])* $word:ident),+ $(,)? }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize, utoipa::ToSchema)]
        #[derive(strum::Display, strum::EnumString, strum::VariantArray, strum::IntoStaticStr)]
        #[serde(rename_all = "snake_case")]
        #[strum(serialize_all = "snake_case")]
        pub enum $name { $($(#[$doc])* $word),+ }
    };
}

mod approval;
mod artifact;
mod attachment;
mod chat;
mod cycle;
mod delivery;
mod event;
mod evidence;
mod ids;
mod job;
mod leak;
mod lookup;
mod notification;
mod operation;
mod output;
mod reference;
mod release;
mod requirement;
mod settings;
mod standing;
mod testing;

pub use approval::*;
pub use artifact::*;
pub use attachment::*;
pub use chat::*;
pub use cycle::*;
pub use delivery::*;
pub use event::*;
pub use evidence::*;
pub use ids::*;
pub use job::*;
pub use leak::*;
pub use lookup::*;
pub use notification::*;
pub use operation::*;
pub use output::*;
pub use reference::*;
pub use release::*;
pub use requirement::*;
pub use settings::*;
pub use standing::*;
pub use testing::*;
