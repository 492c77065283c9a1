//! The tokens of the `standard` analyzer: ASCII directly, the rest by the table of `bench/characters.ts`.

use std::path::Path;

use tantivy::tokenizer::{Token, TokenStream, Tokenizer};

pub const NAME: &str = "standard";

#[derive(Clone)]
pub struct Standard {
    /// By code point, what stands for it. A space ends a token.
    replacements: &'static [&'static str],
    token: Token,
}

impl Standard {
    pub fn load(path: &Path) -> crate::Result<Self> {
        let mut replacements = vec![" "; char::MAX as usize + 1];
        for line in std::fs::read_to_string(path)?.leak().lines() {
            let (code, replacement) = line.split_once('\t').ok_or("a line of the table has no tab")?;
            replacements[code.parse::<usize>()?] = replacement;
        }
        Ok(Self { replacements: replacements.leak(), token: Token::default() })
    }
}

impl Tokenizer for Standard {
    type TokenStream<'a> = Tokens<'a>;

    fn token_stream<'a>(&'a mut self, text: &'a str) -> Tokens<'a> {
        self.token.reset();
        Tokens { replacements: self.replacements, token: &mut self.token, text, at: 0, pending: "", pending_from: 0 }
    }
}

pub struct Tokens<'a> {
    replacements: &'static [&'static str],
    token: &'a mut Token,
    text: &'a str,
    at: usize,
    /// What is left of the last replacement, and where its character starts.
    pending: &'static str,
    pending_from: usize,
}

impl Tokens<'_> {
    fn append(&mut self, part: &str, from: usize) {
        if self.token.text.is_empty() {
            self.token.offset_from = from;
        }
        self.token.text.push_str(part);
        self.token.offset_to = self.at;
    }
}

impl TokenStream for Tokens<'_> {
    fn advance(&mut self) -> bool {
        let (text, bytes) = (self.text, self.text.as_bytes());
        self.token.text.clear();
        loop {
            let ends_token = if !self.pending.is_empty() {
                let split = self.pending.split_once(' ');
                let (part, rest) = split.unwrap_or((self.pending, ""));
                self.pending = rest;
                if !part.is_empty() {
                    self.append(part, self.pending_from);
                }
                split.is_some()
            } else if self.at == bytes.len() {
                break;
            } else if bytes[self.at].is_ascii_alphanumeric() {
                let from = self.at;
                self.at += bytes[from..].iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
                self.append(&text[from..self.at], from);
                false
            } else if bytes[self.at].is_ascii() {
                self.at += 1;
                true
            } else {
                let character = text[self.at..].chars().next().unwrap();
                self.pending = self.replacements[character as usize];
                self.pending_from = self.at;
                self.at += character.len_utf8();
                false
            };
            if ends_token && !self.token.text.is_empty() {
                break;
            }
        }
        self.token.text.make_ascii_lowercase();
        self.token.position = self.token.position.wrapping_add(1);
        !self.token.text.is_empty()
    }

    fn token(&self) -> &Token {
        self.token
    }

    fn token_mut(&mut self) -> &mut Token {
        self.token
    }
}
