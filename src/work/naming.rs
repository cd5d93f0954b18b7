//! Finds a branch name that is nobody else's.

use crate::model::{Branch, Key};

/// `<group>/<key>`, or else the first variant of it that `taken` leaves free.
pub fn free(group: &str, key: &Key, taken: &[String]) -> Branch {
    // Refs are files, and the file system may not tell upper from lower case.
    let taken: Vec<_> = taken.iter().map(|name| name.to_lowercase()).collect();
    let inside = |a: &str, b: &str| a.strip_prefix(b).is_some_and(|rest| rest.starts_with('/'));
    let is_free = |name: &String| {
        let name = name.to_lowercase();
        !taken.iter().any(|it| *it == name || inside(it, &name))
    };
    // A branch named like the group rules out every name inside it.
    let separator = if taken.iter().any(|it| it == group) { '-' } else { '/' };
    let stem = format!("{group}{separator}{key}");
    let mut names = std::iter::once(stem.clone()).chain((2..).map(|n: u64| format!("{stem}-{n}")));
    names.find(is_free).and_then(|name| name.parse().ok()).expect("a key makes a valid branch name")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_avoids_every_kind_of_clash() {
        for (taken, expected) in [
            ("main feature/payment", "feature/pay"),
            ("feature/pay feature/pay-2", "feature/pay-3"),
            ("feature/Pay", "feature/pay-2"),
            ("feature/pay/old", "feature/pay-2"),
            ("feature", "feature-pay"),
            ("feature feature-pay", "feature-pay-2"),
        ] {
            let taken: Vec<_> = taken.split(' ').map(String::from).collect();
            assert_eq!(free("feature", &"pay".parse().unwrap(), &taken).as_str(), expected);
        }
    }
}
