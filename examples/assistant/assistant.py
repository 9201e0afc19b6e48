"""An assistant's whole understanding: `python assistant.py FOLDER "A table for two" [--why]`.

FOLDER is a copy of this one, into which `ucwm learn intent examples.csv --rules FOLDER` has written.
"""

import argparse
import json

import ucwm


def understand(engine, text, now=None):
    intent = engine.classify(text, "intent").label
    records = engine.extract(text, ["slot"], now=now) if intent else []
    return {"intent": intent, "slots": [{"words": each.span.text, **each.fields} for each in records]}


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("folder")
    parser.add_argument("text")
    parser.add_argument("--now", help='The day from which "tomorrow" counts.')
    parser.add_argument("--why", action="store_true", help="Print the proofs too.")
    options = parser.parse_args()
    engine = ucwm.Engine([options.folder])
    print(json.dumps(understand(engine, options.text, options.now), ensure_ascii=False))
    for name in ("intent", "intent_slots") if options.why else ():
        print(engine.explain(name, options.text))


if __name__ == "__main__":
    main()
