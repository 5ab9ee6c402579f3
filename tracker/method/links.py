"""The ways in which two hypotheses can be linked."""

from enum import StrEnum


class RelationshipType(StrEnum):
    DECOMPOSES_INTO = "decomposes_into"
    COMPETES_WITH = "competes_with"
    DEPENDS_ON = "depends_on"


# What a link's target is to its source, and its source to its target.
TARGET_NOUNS = {
    RelationshipType.COMPETES_WITH: "rival",
    RelationshipType.DECOMPOSES_INTO: "part",
    RelationshipType.DEPENDS_ON: "dependency",
}
SOURCE_NOUNS = {
    RelationshipType.COMPETES_WITH: "rival",
    RelationshipType.DECOMPOSES_INTO: "whole",
    RelationshipType.DEPENDS_ON: "dependent",
}
