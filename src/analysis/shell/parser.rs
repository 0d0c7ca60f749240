//! Finds the simple commands of a command line, in order, whatever they are nested in.

use std::iter::Peekable;
use std::vec;

use super::lexer::{self, DEEPEST, Token, Word};

#[derive(Debug, Default)]
pub struct Command {
    /// The leading `NAME=value` words.
    pub assignments: Vec<Word>,
    /// The program and its arguments, without redirections.
    pub words: Vec<Word>,
    /// The index of the command after `||` that runs when this one fails.
    pub fallback: Option<usize>,
    /// It follows `||`, so it runs only after a failure.
    pub is_fallback: bool,
    /// It is inside a branch, loop, function or group.
    pub is_nested: bool,
}

#[derive(Debug, Default)]
pub struct Script {
    pub commands: Vec<Command>,
    pub functions: Vec<String>,
}

/// `None` when the line is not understood.
pub fn parse(source: &str) -> Option<Script> {
    read(source).filter(|parser| parser.lists.len() == 1).map(|parser| parser.script)
}

/// Whether the line ends inside an `if`, a loop, a `case` or a group.
pub fn is_unfinished(source: &str) -> bool {
    read(source).is_some_and(|parser| parser.lists.len() > 1)
}

fn read(source: &str) -> Option<Parser> {
    let tokens = lexer::lex(source)?.into_iter().peekable();
    Parser { tokens, script: Script::default(), lists: vec![List::default()] }.run()
}

/// The `&&` and `||` list being read at one level of nesting.
#[derive(Default)]
struct List {
    /// Its first command that has no fallback yet.
    start: usize,
    after_or: bool,
}

struct Parser {
    tokens: Peekable<vec::IntoIter<Token>>,
    script: Script,
    lists: Vec<List>,
}

impl Parser {
    fn run(mut self) -> Option<Self> {
        while let Some(token) = self.tokens.next() {
            match token {
                Token::Operator("(", span) => match self.tokens.peek() {
                    Some(Token::Operator("(", second)) if second.start == span.end => return None,
                    _ => self.open()?,
                },
                Token::Operator(")", _) => self.close()?,
                Token::Operator(";" | "&" | "\n", _) => self.end_list()?,
                Token::Operator(";;", _) => self.end_list().and_then(|()| self.skip_case_pattern())?,
                Token::Operator("||", _) => self.or()?,
                Token::Operator("&&" | "|" | "|&", _) => self.skip_line_breaks(),
                Token::Operator(..) => self.skip_redirection()?,
                Token::Word(word) => match word.bare() {
                    Some("if" | "while" | "until" | "{") => self.open()?,
                    Some("fi" | "done" | "esac" | "}") => self.close()?,
                    Some("then" | "else" | "elif" | "do" | "!") => {}
                    Some("for") => self.open().and_then(|()| self.loop_variable())?,
                    Some("case") => {
                        self.open()?;
                        self.tokens.find(|token| is_keyword(token, "in"))?;
                        self.skip_case_pattern()?;
                    }
                    Some("function" | "select") => return None,
                    _ => self.command(word)?,
                },
            }
        }
        Some(self)
    }

    fn open(&mut self) -> Option<()> {
        self.lists.push(List { start: self.script.commands.len(), after_or: false });
        (self.lists.len() <= DEEPEST).then_some(())
    }

    fn close(&mut self) -> Option<()> {
        self.lists.pop();
        self.lists.last().map(drop)
    }

    fn end_list(&mut self) -> Option<()> {
        *self.lists.last_mut()? = List { start: self.script.commands.len(), after_or: false };
        Some(())
    }

    fn or(&mut self) -> Option<()> {
        let (list, next) = (self.lists.last_mut()?, self.script.commands.len());
        for command in &mut self.script.commands[list.start..] {
            command.fallback.get_or_insert(next);
        }
        *list = List { start: next, after_or: true };
        self.skip_line_breaks();
        Some(())
    }

    fn skip_line_breaks(&mut self) {
        while self.tokens.next_if(|token| matches!(token, Token::Operator("\n", _))).is_some() {}
    }

    fn skip_redirection(&mut self) -> Option<()> {
        self.word().map(drop)
    }

    fn skip_case_pattern(&mut self) -> Option<()> {
        self.skip_line_breaks();
        if !is_keyword(self.tokens.peek()?, "esac") {
            self.tokens.find(|token| matches!(token, Token::Operator(")", _)))?;
        }
        Some(())
    }

    /// `for NAME in ...` sets a variable to something unknown, as `read NAME` does.
    fn loop_variable(&mut self) -> Option<()> {
        let name = self.word()?;
        let read =
            Word { span: name.span.clone(), parts: vec![lexer::Part::Text("read".into(), lexer::Quoting::Bare)] };
        self.script.commands.push(Command { words: vec![read, name], is_nested: true, ..Command::default() });
        self.tokens.find(|token| is_keyword(token, "do")).map(drop)
    }

    fn word(&mut self) -> Option<Word> {
        match self.tokens.next_if(|token| matches!(token, Token::Word(_)))? {
            Token::Word(word) => Some(word),
            Token::Operator(..) => None,
        }
    }

    fn command(&mut self, first: Word) -> Option<()> {
        let is_fallback = self.lists.iter().any(|list| list.after_or);
        let mut command = Command { is_fallback, is_nested: self.lists.len() > 1, ..Command::default() };
        let mut in_brackets = first.bare() == Some("[[");
        let mut pending = Some(first);
        loop {
            if let Some(word) = pending.take().or_else(|| self.word()) {
                in_brackets &= word.bare() != Some("]]");
                let is_assignment = command.words.is_empty() && word.assignment().is_some();
                if is_assignment { &mut command.assignments } else { &mut command.words }.push(word);
                continue;
            }
            match self.tokens.peek() {
                Some(_) if in_brackets => drop(self.tokens.next()),
                Some(Token::Operator(operator, _)) if operator.contains(['<', '>']) => {
                    self.tokens.next();
                    self.skip_redirection()?;
                }
                Some(Token::Operator("(", _)) => return self.function(&command.words),
                _ => break,
            }
        }
        self.script.commands.push(command);
        Some(())
    }

    fn function(&mut self, words: &[Word]) -> Option<()> {
        let ([name], Token::Operator(")", _)) = (words, self.tokens.nth(1)?) else { return None };
        self.script.functions.push(name.bare()?.to_owned());
        Some(())
    }
}

fn is_keyword(token: &Token, keyword: &str) -> bool {
    matches!(token, Token::Word(word) if word.bare() == Some(keyword))
}
