// Colouring for each kind of file. Each gives ranges whose kind is the name of the group that matched.

const colouring = (...patterns) => {
  const pattern = new RegExp(patterns.map((each) => each.source).join("|"), "gmu");
  return (text) =>
    [...text.matchAll(pattern)].map(({ 0: match, index, groups }) => ({
      start: index,
      end: index + match.length,
      kind: Object.keys(groups).find((name) => groups[name] !== undefined),
    }));
};

const STRING = /(?<string>'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*")/;
const NUMBER = /(?<number>\b\d+(?:\.\d+)?\b|\b(?:true|false|null)\b)/;

export const SYNTAX = {
  datalog: colouring(
    /(?<comment>#.*|\/\*[^]*?\*\/)/,
    STRING,
    NUMBER,
    /(?<operator>:=|<-|\b(?:not|or|in)\b)/,
    /(?<head>(?:\?|\b\w+)(?=\[[^\[\]]*\]\s*(?::=|<-)))/,
    /(?<relation>\b\w+(?=\[))/,
  ),
  translation: colouring(/(?<head>^#+ .*)/, /(?<relation>`[^`\n]*`)/, /(?<string>"(?:[^"\\\n]|\\.)*")/, NUMBER),
  keywords: colouring(/(?<comment>#.*)/, /(?<head>^\[.*\])/, STRING, NUMBER, /(?<relation>^\w+(?= *=))/),
  table: colouring(/(?<head>(?<![^])[^\n]+)/, NUMBER),
};

export const lines = colouring(/(?<line>(?<![^\n])[^\n]*)/);
