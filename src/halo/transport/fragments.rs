//! Cuts messages into fragments, so that one fragment can arrive while the next leaves.

use crate::comm::Message;
use std::ops::Range;

const MOST_FRAGMENTS: usize = 8;
/// Starting a shorter one would cost more than it hides.
const LEAST_WORDS: usize = 1 << 17;

/// Both ends know a message's length, and so cut it alike.
fn fragment_len(message: &Message) -> usize {
    message.values.len().div_ceil(MOST_FRAGMENTS).max(LEAST_WORDS)
}

pub fn count(message: &Message) -> usize {
    message.values.len().div_ceil(fragment_len(message))
}

/// The words of one fragment, counted from its message's start, if the message has that many.
pub fn words(message: &Message, fragment: usize) -> Option<Range<usize>> {
    let (len, whole) = (fragment_len(message), message.values.len());
    (fragment < count(message)).then(|| fragment * len..whole.min((fragment + 1) * len))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fragments_follow_one_another_to_the_end() {
        for (len, fragments) in [(1, 1), (LEAST_WORDS, 1), (LEAST_WORDS + 1, 2), (9_999_999, 8)] {
            let message = Message { peer: 0, values: 7..7 + len };
            let all: Vec<_> = (0..99).filter_map(|fragment| words(&message, fragment)).collect();
            assert_eq!((all.len(), all[0].start, all[fragments - 1].end), (fragments, 0, len));
            assert!(all.windows(2).all(|pair| pair[0].end == pair[1].start));
        }
    }
}
