//! The text that QuickJS compiles: the runtime, and a script as a model wrote it.

macro_rules! modules {
    ($($name:literal),*) => {
        concat!($("'./", $name, ".cjs' (module, require) {", include_str!(concat!("../runtime/", $name, ".cjs")), "},\n"),*)
    };
}

const MODULES: &str = modules!(
    "blocks",
    "bot",
    "data",
    "entities",
    "events",
    "goals",
    "helpers",
    "host",
    "inventory",
    "loop",
    "main",
    "strict",
    "vec3"
);

/// Evaluates to a function from the host function to the runtime's `dispatch`.
pub(crate) fn runtime() -> String {
    format!(
        "(function (host) {{
            'use strict'
            const sources = {{ {MODULES} }}
            const loaded = {{}}
            function require (name) {{
                if (!loaded[name]) sources[name](loaded[name] = {{}}, require)
                return loaded[name].exports
            }}
            return require('./main.cjs')(host)
        }})"
    )
}

/// Makes a function of the code, with every line where it was.
pub(crate) fn wrap(code: &str) -> String {
    let body = unfence(code);
    let call = entry_point(&body).map(|name| format!(";return {name}(bot)")).unwrap_or_default();
    format!("(async function () {{{body}\n{call}}})")
}

/// Blanks a Markdown fence around the code.
fn unfence(code: &str) -> String {
    let text = code.trim();
    let Some(fenced) = text.strip_prefix("```") else { return code.into() };
    let blank_lines = code[..code.len() - code.trim_start().len()].matches('\n').count();
    let languages = ["javascript", "typescript", "js", "ts", "JavaScript"];
    let inner = languages
        .iter()
        .find_map(|name| fenced.strip_prefix(name).filter(|rest| rest.starts_with(char::is_whitespace)));
    let inner = inner.unwrap_or(fenced);
    "\n".repeat(blank_lines) + inner.rsplit_once("```").map_or(inner, |(code, _)| code)
}

/// A Voyager-style skill only declares functions, and the last one, which takes `bot`, is the one to call.
fn entry_point(code: &str) -> Option<&str> {
    let mut outermost = code.lines().filter(|line| !line.is_empty() && !line.starts_with(char::is_whitespace));
    let declares =
        |line: &str| ["async function ", "function ", "}", "//", "/*"].iter().any(|start| line.starts_with(start));
    let last = outermost.clone().filter_map(|line| line.strip_prefix("async function ")).next_back()?;
    let (name, parameters) = last.split_once('(')?;
    let (name, first_parameter) = (name.trim(), words(parameters).next());
    let is_called = words(code).filter(|word| *word == name).count() != 1;
    (outermost.all(declares) && first_parameter == Some("bot") && !is_called).then_some(name)
}

fn is_in_name(letter: char) -> bool {
    letter.is_alphanumeric() || matches!(letter, '_' | '$')
}

fn words(code: &str) -> impl Iterator<Item = &str> {
    code.split(|letter| !is_in_name(letter)).filter(|word| !word.is_empty())
}

/// The names that the code reads as `args.name` or `{ name } = args`, as far as its text shows.
pub(crate) fn parameters(code: &str) -> Vec<String> {
    let mut names: Vec<String> = Vec::new();
    for (at, _) in code.match_indices("args") {
        let (before, after) = (&code[..at], &code[at + "args".len()..]);
        if before.ends_with(|letter| is_in_name(letter) || letter == '.') || after.starts_with(is_in_name) {
            continue;
        }
        let found: Vec<&str> = match after.trim_start_matches('?').strip_prefix('.') {
            Some(member) => member.split(|letter| !is_in_name(letter)).take(1).collect(),
            None => pattern(before)
                .into_iter()
                .flat_map(|fields| fields.split(','))
                .filter_map(|field| words(field).next())
                .collect(),
        };
        for name in found {
            if name.starts_with(char::is_alphabetic) && !names.iter().any(|known| known == name) {
                names.push(name.into());
            }
        }
    }
    names
}

/// What is between the braces, if `before` ends with `{ … } =`.
fn pattern(before: &str) -> Option<&str> {
    Some(before.trim_end().strip_suffix('=')?.trim_end().strip_suffix('}')?.rsplit_once('{')?.1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fence_goes_and_the_lines_stay() {
        assert_eq!(unfence("\n```js\nreturn 1\n```\n"), "\n\nreturn 1\n");
        assert_eq!(unfence("```return 1```"), "return 1");
        assert_eq!(unfence("```\njsCode()\n```\nThat is all."), "\njsCode()\n");
        assert_eq!(unfence("return '```'"), "return '```'");
    }

    #[test]
    fn only_a_lone_uncalled_function_is_called() {
        assert_eq!(entry_point("// Logs.\nasync function chop(bot) {\n  go()\n}"), Some("chop"));
        assert_eq!(entry_point("async function chop(bot) {\n}\nawait chop(bot)"), None);
        assert_eq!(entry_point("async function spare(bot) {\n}\nbot.chat('hi')"), None);
        assert_eq!(entry_point("async function dig(block) {\n}"), None);
    }

    #[test]
    fn parameters_are_read_from_the_text() {
        let code = "const { size = 3, block } = args; go(args.x, args?.y, args.x, myargs.z, other.args.w)";
        assert_eq!(parameters(code), ["size", "block", "x", "y"]);
    }

    #[test]
    fn any_text_keeps_its_lines() {
        let pieces = ["```", "js", "\n", " ", "args", ".", "{", "}", "=", "é", "async function ", "f(bot", "\u{2003}"];
        let mut random = fastrand::Rng::with_seed(6);
        for _ in 0..2000 {
            let mut code: String = (0..random.usize(..12)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            code.push_str("MARK");
            parameters(&code);
            let line = |text: &str| text.lines().position(|line| line.contains("MARK"));
            assert!(line(&wrap(&code)).is_none_or(|found| Some(found) == line(&code)), "{code:?}");
        }
    }
}
