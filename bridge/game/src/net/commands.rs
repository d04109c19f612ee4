//! The server's grammar of commands, which says which argument of a command must be signed.

use azalea::protocol::packets::game::{
    ClientboundCommands,
    c_commands::{BrigadierNodeStub, BrigadierParser, BrigadierString, NodeType},
};

/// How many nodes one search may visit. A grammar can branch at every word.
const MOST_VISITS: u32 = 10_000;

#[derive(Default)]
pub(super) struct Grammar {
    nodes: Vec<BrigadierNodeStub>,
    root: u32,
}

/// The free text at the end of a command such as `msg`.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct MessageArgument<'a> {
    pub(super) name: &'a str,
    pub(super) text: &'a str,
}

impl Grammar {
    pub(super) fn new(commands: &ClientboundCommands) -> Self {
        Self { nodes: commands.entries.clone(), root: commands.root_index }
    }

    /// `command` has no slash.
    pub(super) fn message_in<'a>(&'a self, command: &'a str) -> Option<MessageArgument<'a>> {
        self.search(self.node(self.root)?, command, &mut 0)
    }

    fn node(&self, index: u32) -> Option<&BrigadierNodeStub> {
        self.nodes.get(index as usize)
    }

    fn search<'a>(
        &'a self,
        parent: &'a BrigadierNodeStub,
        rest: &'a str,
        visits: &mut u32,
    ) -> Option<MessageArgument<'a>> {
        *visits += 1;
        if rest.is_empty() || *visits > MOST_VISITS {
            return None;
        }
        let parent = parent.redirect_node.map_or(Some(parent), |target| self.node(target))?;
        let mut children = parent.children.iter().filter_map(|child| self.node(*child));
        let word = rest.split(' ').next();
        // As in the game, a word that names a subcommand is never taken for an argument.
        let is_named = |child: &&BrigadierNodeStub| matches!(&child.node_type, NodeType::Literal { name } if Some(&**name) == word);
        if let Some(literal) = children.clone().find(is_named) {
            return self.search(literal, after_words(rest, 1)?, visits);
        }
        children.find_map(|child| match &child.node_type {
            NodeType::Argument { name, parser: BrigadierParser::Message, .. } => {
                Some(MessageArgument { name, text: rest })
            }
            NodeType::Argument { parser, .. } => {
                self.search(child, after_words(rest, words_taken_by(parser)?)?, visits)
            }
            _ => None,
        })
    }
}

/// `None` for an argument that takes all that is left.
fn words_taken_by(parser: &BrigadierParser) -> Option<usize> {
    match parser {
        BrigadierParser::String(BrigadierString::GreedyPhrase) => None,
        BrigadierParser::BlockPos | BrigadierParser::Vec3 => Some(3),
        BrigadierParser::ColumnPos | BrigadierParser::Vec2 | BrigadierParser::Rotation => Some(2),
        _ => Some(1),
    }
}

fn after_words(text: &str, count: usize) -> Option<&str> {
    text.splitn(count + 1, ' ').nth(count)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn node(node_type: NodeType, children: &[u32], redirect_node: Option<u32>) -> BrigadierNodeStub {
        BrigadierNodeStub {
            is_executable: false,
            children: children.into(),
            redirect_node,
            node_type,
            is_restricted: false,
        }
    }

    #[test]
    fn a_message_is_found_through_an_alias_and_not_in_a_plugin_s_command() {
        let literal = |name: &str| NodeType::Literal { name: name.into() };
        let argument = |name: &str, parser| NodeType::Argument { name: name.into(), parser, suggestions_type: None };
        let nodes = vec![
            node(NodeType::Root, &[1, 4, 5, 99], None),
            node(literal("msg"), &[2], None),
            node(argument("targets", BrigadierParser::GameProfile), &[3], None),
            node(argument("message", BrigadierParser::Message), &[], None),
            node(literal("w"), &[], Some(1)),
            node(literal("pm"), &[6], None),
            node(argument("args", BrigadierParser::String(BrigadierString::GreedyPhrase)), &[], None),
        ];
        let grammar = Grammar { nodes, root: 0 };
        for command in ["msg Sam two words", "w Sam two words"] {
            assert_eq!(grammar.message_in(command), Some(MessageArgument { name: "message", text: "two words" }));
        }
        for command in ["pm Sam hello", "msg Sam", "home", ""] {
            assert_eq!(grammar.message_in(command), None, "{command}");
        }
    }
}
