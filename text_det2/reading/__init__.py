"""From found text to its characters: `TextReader`, its recognisers, and the formats it writes."""
