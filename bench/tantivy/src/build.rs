//! From a JSON Lines file to a committed index.

use std::fmt;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use tantivy::directory::MmapDirectory;
use tantivy::indexer::NoMergePolicy;
use tantivy::schema::{
    FAST, Field, INDEXED, IndexRecordOption, STORED, STRING, Schema, TextFieldIndexing, TextOptions,
};
use tantivy::tokenizer::TokenizerManager;
use tantivy::{Index, IndexSettings, TantivyDocument};

use crate::tokenizer::{self, Standard};
use crate::{Kind, Result, Setup};

const BUFFER_BYTES_PER_THREAD: usize = 1 << 30;

pub fn build(setup: &Setup, standard: &Standard, corpus: &Path, path: &Path, threads: usize) -> Result<()> {
    std::fs::create_dir_all(path)?;
    let tokenizers = TokenizerManager::default();
    tokenizers.register(tokenizer::NAME, standard.clone());
    let settings = IndexSettings { docstore_compress_dedicated_thread: threads > 1, ..Default::default() };
    let builder = Index::builder().schema(schema(setup)).settings(settings).tokenizers(tokenizers);
    if threads == 1 {
        // The ordinary writer indexes on a thread of its own, beside the one that reads.
        let mut writer = builder.single_segment_index_writer(MmapDirectory::open(path)?, BUFFER_BYTES_PER_THREAD)?;
        read(setup, corpus, |document| writer.add_document(document))?;
        writer.finalize()?;
    } else {
        let mut writer =
            builder.create_in_dir(path)?.writer_with_num_threads(threads, threads * BUFFER_BYTES_PER_THREAD)?;
        writer.set_merge_policy(Box::new(NoMergePolicy));
        read(setup, corpus, |document| writer.add_document(document).map(drop))?;
        writer.commit()?;
    }
    Ok(())
}

/// Fields are numbered as `setup` lists them.
fn schema(setup: &Setup) -> Schema {
    let mut schema = Schema::builder();
    let words = TextFieldIndexing::default()
        .set_tokenizer(tokenizer::NAME)
        .set_index_option(IndexRecordOption::WithFreqsAndPositions);
    let whole = TextFieldIndexing::default().set_tokenizer("raw").set_fieldnorms(false);
    for (name, kind) in &setup.fields {
        match kind {
            Kind::Text => schema.add_text_field(name, TextOptions::from(STORED).set_indexing_options(words.clone())),
            Kind::Id => schema.add_text_field(name, (STRING | STORED).set_indexing_options(whole.clone())),
            Kind::Keyword => schema.add_text_field(name, (STRING | STORED | FAST).set_indexing_options(whole.clone())),
            Kind::Long => schema.add_i64_field(name, INDEXED | STORED | FAST),
            Kind::Double => schema.add_f64_field(name, INDEXED | STORED | FAST),
        };
    }
    schema.build()
}

fn read(setup: &Setup, corpus: &Path, mut add: impl FnMut(TantivyDocument) -> tantivy::Result<()>) -> Result<()> {
    let mut reader = BufReader::with_capacity(1 << 20, File::open(corpus)?);
    let (mut line, mut name) = (String::new(), String::new());
    while reader.read_line(&mut line)? > 0 {
        let mut document = TantivyDocument::with_capacity(line.len());
        let values = Values { setup, name: &mut name, document: &mut document };
        values.deserialize(&mut serde_json::Deserializer::from_str(&line))?;
        add(document)?;
        line.clear();
    }
    Ok(())
}

/// Adds the JSON values under a dotted `name` straight to a document, with no tree in between.
struct Values<'a> {
    setup: &'a Setup,
    name: &'a mut String,
    document: &'a mut TantivyDocument,
}

type Visited<E> = std::result::Result<(), E>;

impl Values<'_> {
    fn nested(&mut self) -> Values<'_> {
        Values { setup: self.setup, name: self.name, document: self.document }
    }

    fn field<E: de::Error>(&self) -> std::result::Result<(Field, Kind), E> {
        let found = self.setup.fields.iter().position(|(name, _)| name == self.name);
        let number = found.ok_or_else(|| E::custom(format!("the schema lacks the field {}", self.name)))?;
        Ok((Field::from_field_id(number as u32), self.setup.fields[number].1))
    }
}

impl<'de> DeserializeSeed<'de> for Values<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Visited<D::Error> {
        json.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Values<'_> {
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "a value for {}", self.name)
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Visited<A::Error> {
        let parent = self.name.len();
        while let Some(key) = map.next_key::<String>()? {
            if parent > 0 {
                self.name.push('.');
            }
            self.name.push_str(&key);
            map.next_value_seed(self.nested())?;
            self.name.truncate(parent);
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut list: A) -> Visited<A::Error> {
        while list.next_element_seed(self.nested())?.is_some() {}
        Ok(())
    }

    fn visit_str<E: de::Error>(self, value: &str) -> Visited<E> {
        match self.field()? {
            (field, Kind::Long) => self.document.add_i64(field, value.parse().map_err(E::custom)?),
            (field, Kind::Double) => self.document.add_f64(field, value.parse().map_err(E::custom)?),
            (field, _) => self.document.add_text(field, value),
        }
        Ok(())
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Visited<E> {
        match self.field()? {
            (field, Kind::Long) => Ok(self.document.add_i64(field, value)),
            _ => self.visit_str(&value.to_string()),
        }
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Visited<E> {
        self.visit_i64(value.try_into().map_err(E::custom)?)
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Visited<E> {
        match self.field()? {
            (field, Kind::Double) => Ok(self.document.add_f64(field, value)),
            _ => self.visit_str(&value.to_string()),
        }
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Visited<E> {
        self.visit_str(if value { "true" } else { "false" })
    }

    fn visit_unit<E: de::Error>(self) -> Visited<E> {
        Ok(())
    }
}
