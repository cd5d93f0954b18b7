//! Looking after a home: backups, removing what is no longer needed, and finding what is wrong.

pub mod backup;
pub mod doctor;
pub mod gc;
pub mod restore;
