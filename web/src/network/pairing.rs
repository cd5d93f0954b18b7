//! One-time codes that turn into sessions. They live in memory, as hashes, and die with a listener.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::Mutex;

use jiff::{SignedDuration, Timestamp};
use workspace_core::{Code, Error, Result};

use super::sessions::{hash, random};

const LIFETIME: SignedDuration = SignedDuration::from_mins(5);
const TRIES: u32 = 5;
/// An address with this many misses is turned away unheard, so it cannot use up a new code's tries.
const MISSES: u32 = 10;
/// Misses are forgotten this long after the last one.
pub(crate) const PENALTY: SignedDuration = SignedDuration::from_mins(1);
/// Past this many addresses with misses, one more is turned away too.
const ADDRESSES: usize = 1024;
/// Crockford's base 32, which has no letters that look alike.
const ALPHABET: &[u8; 32] = b"0123456789ABCDEFGHJKMNPQRSTVWXYZ";

#[derive(Default)]
pub(crate) struct Pairing(Mutex<State>);

#[derive(Default)]
struct State {
    hashes: Vec<String>,
    expires_at: Timestamp,
    tries_left: u32,
    misses: HashMap<IpAddr, (u32, Timestamp)>,
}

pub(super) fn new_code() -> Result<String> {
    let letters = random::<8>()?.map(|byte| char::from(ALPHABET[usize::from(byte) % 32]));
    Ok(format!("{}-{}", String::from_iter(&letters[..4]), String::from_iter(&letters[4..])))
}

/// However a person typed it.
fn hash_of(code: &str) -> String {
    let plain = code.to_ascii_uppercase().replace('O', "0").replace(['I', 'L'], "1");
    hash(plain.replace(|c: char| c == '-' || c.is_whitespace(), ""))
}

impl Pairing {
    /// Replaces the codes on offer, and gives their expiry.
    pub fn offer<'a>(&self, codes: impl IntoIterator<Item = &'a String>) -> Timestamp {
        let mut state = self.0.lock().expect("no holder panics");
        state.hashes = codes.into_iter().map(|it| hash_of(it)).collect();
        state.expires_at = Timestamp::now() + LIFETIME;
        state.tries_left = TRIES;
        // Whoever asked for the code is at this machine.
        state.misses.retain(|address, _| !address.is_loopback());
        state.expires_at
    }

    /// Spends the code. A refusal does not tell a wrong code from a used or an expired one.
    pub fn redeem(&self, code: &str, from: IpAddr, now: Timestamp) -> Result<()> {
        let sent = hash_of(code);
        let state = &mut *self.0.lock().expect("no holder panics");
        state.misses.retain(|_, (_, last)| now < *last + PENALTY);
        let crowded = state.misses.len() >= ADDRESSES && !from.is_loopback();
        if crowded || state.misses.get(&from).is_some_and(|(count, _)| *count >= MISSES) {
            return Err(Error::new(Code::RateLimited, "There were too many wrong pairing codes.")
                .next("Wait a minute, then get a new code with `workspace web pair`."));
        }
        let open = state.tries_left > 0 && now < state.expires_at;
        if let Some(place) = state.hashes.iter().position(|it| open && *it == sent) {
            state.hashes.remove(place);
            return Ok(());
        }
        state.tries_left = state.tries_left.saturating_sub(1);
        let (count, last) = state.misses.entry(from).or_default();
        (*count, *last) = (*count + 1, now);
        Err(Error::new(Code::Unauthorized, "That pairing code is wrong, used or expired.")
            .next("Get a new one with `workspace web pair`."))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const HERE: IpAddr = IpAddr::V4(std::net::Ipv4Addr::LOCALHOST);
    const THERE: IpAddr = IpAddr::V4(std::net::Ipv4Addr::new(192, 0, 2, 1));

    fn refusal(pairing: &Pairing, code: &str, from: IpAddr, at: Timestamp) -> Option<Code> {
        pairing.redeem(code, from, at).err().map(|it| it.code)
    }

    #[test]
    fn a_code_lasts_five_minutes_and_is_read_as_a_person_types_it() {
        let (pairing, before) = (Pairing::default(), Timestamp::now());
        let end = pairing.offer([&"10AB-CDEF".to_owned()]);
        let five = SignedDuration::from_mins(5);
        assert!((before + five..=Timestamp::now() + five).contains(&end));
        assert_eq!(refusal(&pairing, "10AB-CDEF", HERE, end), Some(Code::Unauthorized));
        assert_eq!(refusal(&pairing, " loab cdef\n", HERE, before), None);
    }

    #[test]
    fn a_guesser_cannot_use_up_the_next_code_and_is_forgotten_after_a_minute() {
        let (pairing, now, code) = (Pairing::default(), Timestamp::now(), new_code().unwrap());
        for _ in 0..MISSES {
            assert_eq!(refusal(&pairing, "guess", THERE, now), Some(Code::Unauthorized));
        }
        pairing.offer([&code]);
        for _ in 0..2 * TRIES {
            assert_eq!(refusal(&pairing, &code, THERE, now), Some(Code::RateLimited));
        }
        assert_eq!(refusal(&pairing, &code, THERE, now + PENALTY), None);
    }
}
