//! The everyday ways of saying yes and no.
//!
//! A line is an answer only if all of it is made of these phrases. "Yes, but not the chest" is none.

const YES: &str = "yes,y,yeah,yea,yep,yup,ya,yah,aye,sure,ok,okay,k,kk,alright,all right,fine,of course,certainly,absolutely,\
                   definitely,go ahead,go on,go for it,do it,do that,please do,approve,approved,allow,allowed,proceed,you may,\
                   you can,sure thing,sounds good,no problem,no worries,why not,是,是的,好,好的,行,可以,同意,对,嗯,没问题,当然,批准,去吧";
const NO: &str = "no,n,nope,nah,naw,never,no way,not now,not that,don't,dont,do not,you may not,you can't,you cannot,better not,\
                  rather not,i'd rather not,of course not,certainly not,absolutely not,definitely not,don't do it,don't do that,\
                  do not do it,do not do that,refuse,deny,denied,leave it,leave it alone,不,不行,不要,不可以,不同意,不用,不是,别,拒绝";
/// Words that change nothing.
const FILLERS: &str =
    "please,thanks,thank you,oh,well,um,hmm,it's,that's,thats,that is,it is,then,now,sorry,吧,啊,呀,了,的,谢谢";

/// Longer than any answer.
const LONGEST: usize = 80;

pub(super) fn yes_or_no(line: &str) -> Option<bool> {
    if line.len() > LONGEST || line.contains(['?', '？']) {
        return None;
    }
    let line = line.to_lowercase().replace('’', "'");
    let words: Vec<_> =
        line.split(|it: char| !it.is_alphanumeric() && it != '\'').filter(|word| !word.is_empty()).collect();
    let line = words.join(" ");
    let phrases = || {
        let lists = [(YES, Some(true)), (NO, Some(false)), (FILLERS, None)];
        lists.into_iter().flat_map(|(list, meaning)| list.split(',').map(move |phrase| (phrase, meaning)))
    };

    let mut answer = None;
    let mut rest = line.as_str();
    while !rest.is_empty() {
        let opens = |(phrase, _): &(&str, Option<bool>)| {
            rest.strip_prefix(phrase)
                .is_some_and(|after| !phrase.is_ascii() || after.is_empty() || after.starts_with(' '))
        };
        let (phrase, meaning) = phrases().filter(opens).max_by_key(|(phrase, _)| phrase.len())?;
        // In "yeah, no" and "no, it's fine", the safe reading is no.
        answer = match (answer, meaning) {
            (Some(earlier), Some(this)) => Some(earlier && this),
            _ => answer.or(meaning),
        };
        rest = rest[phrase.len()..].trim_start();
    }
    answer
}

#[cfg(test)]
mod tests {
    use super::yes_or_no;

    #[test]
    fn everyday_answers_count_and_anything_more_does_not() {
        for line in
            ["yeah go ahead", "Sure, do it!", "ok", "yes please", "no problem", "that's fine", "好的，去吧", "可以啊"]
        {
            assert_eq!(yes_or_no(line), Some(true), "{line}");
        }
        for line in
            ["nope", "No, don’t!", "please don't do that", "absolutely not", "yeah no", "不行", "不可以", "不好"]
        {
            assert_eq!(yes_or_no(line), Some(false), "{line}");
        }
        for line in
            ["yes, but not the chest", "ok?", "yesterday", "not sure", "go on to the river", "please", "好多羊", ""]
        {
            assert_eq!(yes_or_no(line), None, "{line}");
        }
    }
}
