//! Numbers, lists, lanes and times as they stand in a sentence.

use crate::lanes;

/// A number with its noun, such as "1 lane" or "5 lanes".
pub fn count(number: impl Into<u64>, noun: &str) -> String {
    let number = number.into();
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
}

/// A number with commas, such as "1,048,576".
pub fn grouped(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// Joins parts as in "a", "a and b" or "a, b and c".
pub fn listed(parts: &[String]) -> String {
    match parts {
        [] => String::new(),
        [only] => only.clone(),
        [most @ .., last] => format!("{} and {last}", most.join(", ")),
    }
}

/// Names lanes as "lane 3" or "lanes 0–15 and 20", or just counts them if the list would be long.
pub fn lane_list(mask: u32) -> String {
    let firsts = lanes(mask & !(mask << 1));
    let lasts = lanes(mask & !(mask >> 1));
    let run = |(first, last): (usize, usize)| {
        if first == last { first.to_string() } else { format!("{first}–{last}") }
    };
    let runs: Vec<_> = firsts.zip(lasts).map(run).collect();
    match &runs[..] {
        [only] if mask.count_ones() == 1 => format!("lane {only}"),
        _ if (1..=3).contains(&runs.len()) => format!("lanes {}", listed(&runs)),
        _ => count(mask.count_ones(), "lane"),
    }
}

pub fn capitalized(text: &str) -> String {
    let mut text = text.to_owned();
    if let Some(first) = text.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    text
}

pub fn duration(milliseconds: f64) -> String {
    match milliseconds {
        ..0.1 => format!("{:.1} µs", 1e3 * milliseconds),
        ..10.0 => format!("{milliseconds:.3} ms"),
        _ => format!("{milliseconds:.1} ms"),
    }
}

#[cfg(test)]
mod tests {
    use super::listed;

    #[test]
    fn a_list_has_and_only_before_its_last_part() {
        let parts = ["a", "b", "c"].map(String::from);
        assert_eq!(listed(&parts[..1]), "a");
        assert_eq!(listed(&parts[..2]), "a and b");
        assert_eq!(listed(&parts), "a, b and c");
    }
}
