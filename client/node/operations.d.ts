// Written by `make generate`: edit operations.py instead.

import type { CallOptions, Each, Parts, Text } from "./index.js";

export interface CutOptions extends CallOptions {
  /** How to cut text into words. Default: `"learned"`. */
  method?: "learned" | "cdt" | "fmm" | "bmm" | "bigram" | "char";
  /** The named dictionary to add to the unnamed ones. */
  dictionary?: string;
  /** The text is a web page, and only its visible text is read. Default: `false`. */
  html?: boolean;
  /** The encoding of bytes, such as gb18030 or big5. Labels mean what they do in a browser. */
  encoding?: string;
  /**
   * What to do with bytes that do not decode: refuse the text, or put U+FFFD for them. Default:
   * `"strict"`.
   */
  errors?: "strict" | "replace";
  /** Give punctuation marks as words. Default: `true`. */
  punctuation?: boolean;
  /** Words to leave out, in any script or case. In Python a `frozenset` is the quickest. */
  stop_words?: readonly string[];
  /**
   * What offsets count: utf8 suits Go and Rust, and utf16 suits Java and JavaScript. Default:
   * `"utf16"`.
   */
  offset_unit?: "codepoint" | "utf8" | "utf16";
}

export interface SegmentOptions extends CallOptions {
  /** The text is a web page, and only its visible text is read. Default: `false`. */
  html?: boolean;
  /** The encoding of bytes, such as gb18030 or big5. Labels mean what they do in a browser. */
  encoding?: string;
  /**
   * What to do with bytes that do not decode: refuse the text, or put U+FFFD for them. Default:
   * `"strict"`.
   */
  errors?: "strict" | "replace";
  /** How to cut text into words. Default: `"learned"`. */
  method?: "learned" | "cdt" | "fmm" | "bmm" | "bigram" | "char";
  /** The named dictionary to add to the unnamed ones. */
  dictionary?: string;
  /** Give the words. Without them, give the offsets alone. Default: `true`. */
  words?: true;
  /** Give the start and the end of each word. Default: `false`. */
  offsets?: boolean;
  /** Give each word's part of speech. Default: `false`. */
  tags?: boolean;
  /** Give punctuation marks as words. Default: `true`. */
  punctuation?: boolean;
  /** Words to leave out, in any script or case. In Python a `frozenset` is the quickest. */
  stop_words?: readonly string[];
  /**
   * What offsets count: utf8 suits Go and Rust, and utf16 suits Java and JavaScript. Default:
   * `"utf16"`.
   */
  offset_unit?: "codepoint" | "utf8" | "utf16";
}

export interface OffsetsOptions extends Omit<SegmentOptions, "words"> {
  words: false;
}

export interface AnalyzeOptions extends CallOptions {
  /** The text is a web page, and only its visible text is read. Default: `false`. */
  html?: boolean;
  /** The encoding of bytes, such as gb18030 or big5. Labels mean what they do in a browser. */
  encoding?: string;
  /**
   * What to do with bytes that do not decode: refuse the text, or put U+FFFD for them. Default:
   * `"strict"`.
   */
  errors?: "strict" | "replace";
  /**
   * The text came from a PDF or OCR, so line ends and letter spacing divide no words. Default:
   * `false`.
   */
  reflow?: boolean;
  /** What the index holds: words with their parts, or words alone. Default: `"full"`. */
  granularity?: "full" | "words";
  /** Index sounds too, so that a query can match by them. Default: `false`. */
  phonetic?: boolean;
  /** How to cut text into words. Default: `"learned"`. */
  method?: "learned" | "cdt" | "fmm" | "bmm" | "bigram" | "char";
  /** The named dictionary to add to the unnamed ones. */
  dictionary?: string;
  /**
   * What offsets count: utf8 suits Go and Rust, and utf16 suits Java and JavaScript. Default:
   * `"utf16"`.
   */
  offset_unit?: "codepoint" | "utf8" | "utf16";
}

export interface TokensOptions extends CallOptions {
  /** The text is a web page, and only its visible text is read. Default: `false`. */
  html?: boolean;
  /** The encoding of bytes, such as gb18030 or big5. Labels mean what they do in a browser. */
  encoding?: string;
  /**
   * What to do with bytes that do not decode: refuse the text, or put U+FFFD for them. Default:
   * `"strict"`.
   */
  errors?: "strict" | "replace";
  /**
   * The text came from a PDF or OCR, so line ends and letter spacing divide no words. Default:
   * `false`.
   */
  reflow?: boolean;
  /** What the index holds: words with their parts, or words alone. Default: `"full"`. */
  granularity?: "full" | "words";
  /** Index sounds too, so that a query can match by them. Default: `false`. */
  phonetic?: boolean;
  /** How to cut text into words. Default: `"learned"`. */
  method?: "learned" | "cdt" | "fmm" | "bmm" | "bigram" | "char";
  /** The named dictionary to add to the unnamed ones. */
  dictionary?: string;
}

export interface ExpandOptions extends CallOptions {
  /** What the index holds: words with their parts, or words alone. Default: `"full"`. */
  granularity?: "full" | "words";
  /** Match by sound too: pinyin, its initials, homophones and Soundex. Default: `false`. */
  phonetic?: boolean;
  /** The last word of the query may be unfinished. Default: `false`. */
  prefix?: boolean;
  /** Quotes make a phrase, and a minus before a word excludes it. Default: `false`. */
  syntax?: boolean;
  /** How to cut text into words. Default: `"learned"`. */
  method?: "learned" | "cdt" | "fmm" | "bmm" | "bigram" | "char";
  /** The named dictionary to add to the unnamed ones. */
  dictionary?: string;
  /**
   * At the granularity `words`, also accept the longer words that hold a query word. Default:
   * `true`.
   */
  covering?: boolean;
}

export interface PlanOptions extends CallOptions {
  /** What the index holds: words with their parts, or words alone. Default: `"full"`. */
  granularity?: "full" | "words";
  /** Match by sound too: pinyin, its initials, homophones and Soundex. Default: `false`. */
  phonetic?: boolean;
  /** The last word of the query may be unfinished. Default: `false`. */
  prefix?: boolean;
  /** Quotes make a phrase, and a minus before a word excludes it. Default: `false`. */
  syntax?: boolean;
  /** How to cut text into words. Default: `"learned"`. */
  method?: "learned" | "cdt" | "fmm" | "bmm" | "bigram" | "char";
  /** The named dictionary to add to the unnamed ones. */
  dictionary?: string;
  /**
   * At the granularity `words`, also accept the longer words that hold a query word. Default:
   * `true`.
   */
  covering?: boolean;
  /**
   * With `phonetic`, a word is also met by others that sound like it. Pinyin always is.
   * Default: `true`.
   */
  homophones?: boolean;
  /** How many of its words to ask for. Default: `"all"`. */
  match?: "all" | "most" | "any";
  /** The search engine. */
  dialect?: "opensearch" | "postgresql" | "sqlite";
  /** Each searched field's weight. */
  fields?: Record<string, number>;
  /** For SQL: the table. */
  table?: string;
  /** For PostgreSQL: the most hits to give. Default: `10`. */
  limit?: number;
  /** For PostgreSQL: the column that names a hit. Default: `"id"`. */
  id_column?: string;
  /**
   * For PostgreSQL: SQL that a row must meet before the limit applies. It is inserted as it is,
   * so never take it from a user. Default: `"true"`.
   */
  where?: string;
}

export interface MappingOptions extends CallOptions {
  /** Each searched field's weight. */
  fields?: Record<string, number>;
  /** For SQL: the table. */
  table?: string;
}

export interface RankOptions extends CallOptions {
  /** Each text's score in the first stage. */
  scores?: readonly number[];
  /** So many of the first texts are never left out. Default: `0`. */
  keep?: number;
  /** The text is a web page, and only its visible text is read. Default: `false`. */
  html?: boolean;
  /** The encoding of bytes, such as gb18030 or big5. Labels mean what they do in a browser. */
  encoding?: string;
  /**
   * What to do with bytes that do not decode: refuse the text, or put U+FFFD for them. Default:
   * `"strict"`.
   */
  errors?: "strict" | "replace";
  /**
   * The text came from a PDF or OCR, so line ends and letter spacing divide no words. Default:
   * `false`.
   */
  reflow?: boolean;
  /** Allow errors in a hit. Default: `true`. */
  fuzzy?: boolean;
  /** Match by sound too: pinyin, its initials, homophones and Soundex. Default: `false`. */
  phonetic?: boolean;
  /** The last word of the query may be unfinished. Default: `false`. */
  prefix?: boolean;
  /** Quotes make a phrase, and a minus before a word excludes it. Default: `false`. */
  syntax?: boolean;
  /** How to cut text into words. Default: `"learned"`. */
  method?: "learned" | "cdt" | "fmm" | "bmm" | "bigram" | "char";
  /** The named dictionary to add to the unnamed ones. */
  dictionary?: string;
}

export interface HighlightOptions extends CallOptions {
  /** The text is a web page, and only its visible text is read. Default: `false`. */
  html?: boolean;
  /** The encoding of bytes, such as gb18030 or big5. Labels mean what they do in a browser. */
  encoding?: string;
  /**
   * What to do with bytes that do not decode: refuse the text, or put U+FFFD for them. Default:
   * `"strict"`.
   */
  errors?: "strict" | "replace";
  /**
   * The text came from a PDF or OCR, so line ends and letter spacing divide no words. Default:
   * `false`.
   */
  reflow?: boolean;
  /** Allow errors in a hit. Default: `true`. */
  fuzzy?: boolean;
  /** Match by sound too: pinyin, its initials, homophones and Soundex. Default: `false`. */
  phonetic?: boolean;
  /** The last word of the query may be unfinished. Default: `false`. */
  prefix?: boolean;
  /** Quotes make a phrase, and a minus before a word excludes it. Default: `false`. */
  syntax?: boolean;
  /**
   * What opens a mark. It is inserted as it is, so never take it from a user. Default:
   * `"<mark>"`.
   */
  pre?: string;
  /** What closes a mark. Default: `"</mark>"`. */
  post?: string;
  /** Escape plain text as HTML in `marked`. Default: `true`. */
  escape?: boolean;
  /** How many passages to give. Default: `0`. */
  snippets?: number;
  /** How to cut text into words. Default: `"learned"`. */
  method?: "learned" | "cdt" | "fmm" | "bmm" | "bigram" | "char";
  /** The named dictionary to add to the unnamed ones. */
  dictionary?: string;
  /**
   * What offsets count: utf8 suits Go and Rust, and utf16 suits Java and JavaScript. Default:
   * `"utf16"`.
   */
  offset_unit?: "codepoint" | "utf8" | "utf16";
}

export interface KeywordsOptions extends CallOptions {
  /** The most keywords to give. Default: `10`. */
  count?: number;
  /** Give phrases of up to four words as well as words. Default: `true`. */
  phrases?: boolean;
  /** Parts of speech, of which every word of a keyword must have one. */
  allowed_tags?: readonly string[];
  /** Words to leave out, in any script or case. In Python a `frozenset` is the quickest. */
  stop_words?: readonly string[];
  /** The text is a web page, and only its visible text is read. Default: `false`. */
  html?: boolean;
  /** The encoding of bytes, such as gb18030 or big5. Labels mean what they do in a browser. */
  encoding?: string;
  /**
   * What to do with bytes that do not decode: refuse the text, or put U+FFFD for them. Default:
   * `"strict"`.
   */
  errors?: "strict" | "replace";
  /** How to cut text into words. Default: `"learned"`. */
  method?: "learned" | "cdt" | "fmm" | "bmm" | "bigram" | "char";
  /** The named dictionary to add to the unnamed ones. */
  dictionary?: string;
}

/** Words are slices of the visible text. White space between them is dropped, and no more. */
export interface Segmentation {
  /** The words, in order. None holds a newline. */
  words: string[];
  /** With `offsets`, as in `Offsets`. */
  starts?: number[];
  /** With `offsets`, as in `Offsets`. */
  ends?: number[];
  /** With `tags`: each word's part of speech. */
  tags?: string[];
}

/**
 * Where each item stands. Offsets are half-open, and index the text as it was given. They
 * count in `offset_unit`. In a page they index the source, and in bytes the decoded text.
 * Starts never decrease, and each is less than its end.
 */
export interface Offsets {
  /** The offset at which each item starts. */
  starts: number[];
  /** The offset just after each item. */
  ends: number[];
}

/** Index terms, with the offsets of the text that each stands for. */
export interface Analysis {
  /** The offset at which each item starts. */
  starts: number[];
  /** The offset just after each item. */
  ends: number[];
  /** The folded terms. None is empty or holds a newline. */
  terms: string[];
  /**
   * They never decrease, and punctuation leaves one empty. Of the terms that share one, phrases
   * are made of the last.
   */
  positions: number[];
}

/**
 * The terms of an `Analysis` as tokens, one on each line. A token is a term's first 60
 * characters. Each ASCII character but 0-9 and a-z is written as its hexadecimal number
 * between underscores, so c++ becomes `c_2b__2b_`.
 */
export interface TokenColumns {
  /** One for each position, and 。 for punctuation. Phrases are sought here. */
  parts: string;
  /** Every term but syllables, and lone characters from U+2E80 on. */
  words: string;
  /** Syllables in an order that serves phrases, if `phonetic` is set. */
  sounds: string;
}

/** A document's score is the sum of weight times BM25 over the terms of all clauses. */
export interface Expansion {
  /** None, if the query has nothing to search for. */
  clauses: Clause[];
  /** Two terms and a weight. Where they stand side by side, they score as a phrase. */
  pairs?: [string, string, number][];
  /** With `syntax`: phrases that every search needs. A newline stands for punctuation. */
  quoted?: string[][];
  /** With `syntax`: phrases that no document may hold, as in `quoted`. */
  excluded?: string[][];
}

/** It matches a document that holds one of its terms or phrases. Only the terms score. */
export interface Clause {
  /** Whether a search for all the words needs it. */
  required: boolean;
  /** Each term with its weight. */
  terms: [string, number][];
  /** Terms that must stand at consecutive positions. */
  phrases: string[][];
  /**
   * With `prefix` or `phonetic`: more phrases, in which an item that ends in `*` stands for any
   * term that starts so.
   */
  prefixes?: string[][];
}

/**
 * Without a `dialect`, it has the first five fields, which are made of look-ups. A look-up is
 * a column of `tokens`, a colon, and tokens that must stand there in a row, as in `parts:羽
 * 绒`. A token that ends in `*` stands for any that starts so.
 */
export interface Plan {
  /** Each is met by any of its look-ups, in any field. */
  conditions?: string[][];
  /** How many of them a document must meet. If 0, nothing is found. */
  at_least?: number;
  /** A score is the sum of weight times BM25 over these. */
  scores?: Record<string, number>;
  /** A document must also hold all of these. */
  quoted?: string[];
  /** It must hold none of these. */
  excluded?: string[];
  /** For `opensearch`, so that the result is a search's body. */
  query?: Record<string, any>;
  /** A SELECT of each match's id and `score`, the best first. */
  sql?: string;
  /** SQLite's, by name. PostgreSQL's SQL needs none, so its list is empty. */
  parameters?: any;
}

/** What to do once, before documents are added. */
export interface Definition {
  /** For `opensearch`, so that the result creates an index. */
  mappings?: Record<string, any>;
  /** It makes SQLite's table, or adds columns and triggers to PostgreSQL's. */
  sql?: string;
  /** For each field's `parts`, `words` and `sounds`. */
  columns?: Record<string, string[]>;
}

/** The texts that are worth showing, best first. */
export interface Ranking {
  /** Each one's place in `texts`, from 0. */
  order: number[];
  /** From 0 to 1. Only a text that is exactly the query has 1. */
  scores: number[];
}

/** Removing the marks from a page gives back the page exactly. */
export interface Highlighting {
  /** The text with its marks. */
  marked: string;
  /** The start and end of each mark, counted as in `Offsets`. */
  spans: [number, number][];
  /** Marked and escaped passages of visible text, the best first. */
  snippets: string[];
}

/** The best comes first. Of two that score the same, the one that the text has first does. */
export interface KeywordList {
  /** Words and phrases, as the visible text first writes them. */
  keywords: string[];
  /** Each one's score as a share of the best, above 0 and up to 1. */
  weights: number[];
}

/** What a daemon says of itself. */
export interface DaemonInfo {
  /** The version of the wire protocol. */
  protocol: number;
  /** The version of irseg. */
  version: string;
  /** The requests that it answers. */
  methods: string[];
  /** The values of the parameter `method`. */
  segmenters: string[];
  /** The sizes that it accepts. */
  limits: Record<string, number>;
  /** Of the files that it serves. */
  fingerprints: Fingerprints;
}

/** When the model's or a dictionary's changes, documents must be indexed again. */
export interface Fingerprints {
  /** Of the model, and of the rules that make terms. */
  model: string;
  /** Of the unnamed dictionaries, if there are any. */
  user_dicts: string | null;
  /** Of each named one, with the unnamed ones. */
  dictionaries: Record<string, string | null>;
  /** Synonyms change only queries, so they need no reindexing. */
  synonyms: string | null;
}

export interface Operations {
  /** Cut a text into a list of words. */
  cut<Input extends Text | readonly Text[]>(
    text: Input,
    options?: CutOptions,
  ): Promise<Each<Input, string[]>>;

  /** Cut text into words, with their offsets if you ask. */
  segment<Input extends Text | readonly Text[]>(
    text: Input,
    options: OffsetsOptions,
  ): Promise<Each<Input, Offsets>>;
  /** Cut text into words, with their offsets if you ask. */
  segment<Input extends Text | readonly Text[]>(
    text: Input,
    options: SegmentOptions & { offsets: true; tags: true },
  ): Promise<Each<Input, Segmentation & Required<Pick<Segmentation, "starts" | "ends" | "tags">>>>;
  /** Cut text into words, with their offsets if you ask. */
  segment<Input extends Text | readonly Text[]>(
    text: Input,
    options: SegmentOptions & { offsets: true },
  ): Promise<Each<Input, Segmentation & Required<Pick<Segmentation, "starts" | "ends">>>>;
  /** Cut text into words, with their offsets if you ask. */
  segment<Input extends Text | readonly Text[]>(
    text: Input,
    options: SegmentOptions & { tags: true },
  ): Promise<Each<Input, Segmentation & Required<Pick<Segmentation, "tags">>>>;
  /** Cut text into words, with their offsets if you ask. */
  segment<Input extends Text | readonly Text[]>(
    text: Input,
    options?: SegmentOptions,
  ): Promise<Each<Input, Segmentation>>;
  /** `segment` for a text in parts. The results add up to those of one call. */
  segmentStream(
    parts: Parts,
    options: OffsetsOptions,
  ): AsyncGenerator<Offsets, void>;
  /** `segment` for a text in parts. The results add up to those of one call. */
  segmentStream(
    parts: Parts,
    options: SegmentOptions & { offsets: true; tags: true },
  ): AsyncGenerator<Segmentation & Required<Pick<Segmentation, "starts" | "ends" | "tags">>, void>;
  /** `segment` for a text in parts. The results add up to those of one call. */
  segmentStream(
    parts: Parts,
    options: SegmentOptions & { offsets: true },
  ): AsyncGenerator<Segmentation & Required<Pick<Segmentation, "starts" | "ends">>, void>;
  /** `segment` for a text in parts. The results add up to those of one call. */
  segmentStream(
    parts: Parts,
    options: SegmentOptions & { tags: true },
  ): AsyncGenerator<Segmentation & Required<Pick<Segmentation, "tags">>, void>;
  /** `segment` for a text in parts. The results add up to those of one call. */
  segmentStream(
    parts: Parts,
    options?: SegmentOptions,
  ): AsyncGenerator<Segmentation, void>;

  /** Turn a document into index terms. */
  analyze<Input extends Text | readonly Text[]>(
    text: Input,
    options?: AnalyzeOptions,
  ): Promise<Each<Input, Analysis>>;
  /** `analyze` for a text in parts. The results add up to those of one call. */
  analyzeStream(
    parts: Parts,
    options?: AnalyzeOptions,
  ): AsyncGenerator<Analysis, void>;

  /** Turn a document into text for a search engine's white space tokenizer. */
  tokens<Input extends Text | readonly Text[]>(
    text: Input,
    options?: TokensOptions,
  ): Promise<Each<Input, TokenColumns>>;

  /** Turn a query into weighted clauses, for an index that was analyzed with the same options. */
  expand(
    query: string,
    options: ExpandOptions & { syntax: true },
  ): Promise<Expansion & Required<Pick<Expansion, "quoted" | "excluded">>>;
  /** Turn a query into weighted clauses, for an index that was analyzed with the same options. */
  expand(
    query: string,
    options?: ExpandOptions,
  ): Promise<Expansion>;

  /** Turn a query into what a search engine takes, for an index that was filled by `tokens`. */
  plan(
    query: string,
    options?: PlanOptions,
  ): Promise<Plan>;

  /** Give what prepares a search engine for `tokens` and `plan`. */
  mapping(
    dialect: "opensearch" | "postgresql" | "sqlite",
    options?: MappingOptions,
  ): Promise<Definition>;

  /** Order candidate texts for a query, and leave out those that are not worth showing. */
  rank(
    query: string,
    texts: readonly Text[],
    options?: RankOptions,
  ): Promise<Ranking>;

  /** Mark where a text matches a query, and choose its best passages. */
  highlight<Input extends Text | readonly Text[]>(
    text: Input,
    query: string,
    options?: HighlightOptions,
  ): Promise<Each<Input, Highlighting>>;

  /** Find the words and phrases that say what a text is about. */
  keywords<Input extends Text | readonly Text[]>(
    text: Input,
    options?: KeywordsOptions,
  ): Promise<Each<Input, KeywordList>>;
}
