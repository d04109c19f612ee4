//! "Did you mean" for any mistyped name.

/// Up to three candidates that are close to `typed`, best first.
pub fn suggestions<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let typed: String = typed.to_lowercase().chars().take(64).collect();
    let closeness = |candidate: &str| {
        let candidate = candidate.to_lowercase();
        let overlaps =
            typed.len().min(candidate.len()) > 2 && (candidate.contains(&typed) || typed.contains(&candidate));
        strsim::normalized_damerau_levenshtein(&typed, &candidate) + if overlaps { 0.3 } else { 0.0 }
    };
    let mut close: Vec<_> =
        candidates.into_iter().map(|name| (closeness(name), name)).filter(|(score, _)| *score >= 0.5).collect();
    close.sort_by(|a, b| b.0.total_cmp(&a.0));
    close.into_iter().take(3).map(|(_, name)| name).collect()
}

/// A sentence with a leading space, to append to an error. Empty when nothing is close.
pub fn did_you_mean<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    match suggestions(typed, candidates).as_slice() {
        [] => String::new(),
        close => format!(" Did you mean {}?", close.join(" or ")),
    }
}
