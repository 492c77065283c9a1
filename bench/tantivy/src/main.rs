//! The Tantivy peer. It speaks the line protocol of `bench/protocol.ts`.

mod build;
mod search;
mod tokenizer;

use std::io::stdin;
use std::path::PathBuf;
use std::time::Instant;

use serde::Deserialize;
use serde_json::json;
use tantivy::Index;

use search::{Mode, Search};
use tokenizer::Standard;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Setup {
    characters: PathBuf,
    fields: Vec<(String, Kind)>,
    keyword_field: Option<String>,
    long_field: Option<String>,
    range: (i64, i64),
}

#[derive(Deserialize, Clone, Copy, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Id,
    Text,
    Keyword,
    Long,
    Double,
}

#[derive(Deserialize)]
#[serde(tag = "op", rename_all = "lowercase")]
enum Request {
    Version,
    Build { corpus: PathBuf, index: PathBuf, threads: usize },
    Open { index: PathBuf },
    Run { mode: Mode, queries: Vec<String> },
}

fn main() -> Result<()> {
    let setup: Setup = serde_json::from_str(&std::env::args().nth(1).ok_or("no setup")?)?;
    let tokenizer = Standard::load(&setup.characters)?;
    let mut opened: Option<(PathBuf, Index)> = None;
    let mut search = None;
    for line in stdin().lines() {
        let reply = match serde_json::from_str(&line?)? {
            Request::Version => {
                let number = tantivy::version_string().split([' ', ',']).nth(1).unwrap_or_default();
                json!({ "version": format!("Tantivy {}", number.trim_start_matches('v')) })
            }
            Request::Build { corpus, index, threads } => {
                let start = Instant::now();
                build::build(&setup, &tokenizer, &corpus, &index, threads)?;
                json!({ "seconds": start.elapsed().as_secs_f64() })
            }
            Request::Open { index: path } => {
                // A new reader of the same `Index` shares its mappings, so it pays for no page faults.
                let index = match opened.take() {
                    Some((known, index)) if known == path => index,
                    _ => Index::open_in_dir(&path)?,
                };
                index.tokenizers().register(tokenizer::NAME, tokenizer.clone());
                search = Some(Search::open(&setup, &index)?);
                opened = Some((path, index));
                json!({})
            }
            Request::Run { mode, queries } => {
                let search = search.as_ref().ok_or("no index is open")?;
                let (mut micros, mut answers) = (Vec::new(), Vec::new());
                for query in &queries {
                    let start = Instant::now();
                    let answer = search.answer(&mode, query).map_err(|error| format!("{query}: {error}"))?;
                    micros.push(start.elapsed().as_secs_f64() * 1e6);
                    answers.push(answer);
                }
                json!({ "micros": micros, "answers": answers })
            }
        };
        println!("{reply}");
    }
    Ok(())
}
