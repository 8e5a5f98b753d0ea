"""Random schemas, edits and values over one small vocabulary, so that they often meet."""

from copy import deepcopy

from stipule.schema.walk import walk

NAMES = ("a", "b", "c", "x1")
SCALARS = (None, True, False, 0, 1, 2, 3, 6, -1, 0.5, 1.0, 2.5, "", "a", "b", "ab", "abc", "x1", "7", "2025-01-15")
TYPES = ("string", "integer", "number", "boolean", "null", "object", "array")
PATTERNS = ("^a", "b$", "^[a-c]+$", r"\d", "^x", "^(?!ab)", "^.{2,3}$", "^(a|ab)c?$")
FOR_TYPE = {
    "string": ("minLength", "maxLength", "pattern", "format", "enum"),
    "integer": ("minimum", "maximum", "multipleOf", "enum"),
    "number": ("exclusiveMinimum", "exclusiveMaximum", "minimum", "multipleOf"),
    "object": (
        *("properties", "required", "additionalProperties") * 4,
        *("patternProperties", "propertyNames", "minProperties", "maxProperties"),
        *("dependentRequired", "dependentSchemas", "unevaluatedProperties"),
    ),
    "array": (
        *("items", "items", "prefixItems", "minItems", "maxItems", "uniqueItems"),
        *("contains", "minContains", "maxContains", "unevaluatedItems"),
    ),
}
ANYWHERE = ("anyOf", "anyOf", "oneOf", "allOf", "not", "if", "then", "else", "const", "enum", "type")


def value(random, depth=2):
    choice = random.random()
    if depth and choice < 0.45:
        return {name: value(random, depth - 1) for name in random.sample((*NAMES, "z"), random.randint(0, 3))}
    if depth and choice < 0.65:
        return [value(random, depth - 1) for _ in range(random.randint(0, 3))]
    return random.choice(SCALARS)


def held(random, keyword, depth):
    def member():
        if random.random() < 0.15:
            return {"$ref": random.choice(("#", "#/$defs/shared"))}
        return subschema(random, depth - 1)

    match keyword:
        case "type":
            return random.sample(TYPES, random.randint(1, 3))
        case "enum":
            return [value(random, random.random() < 0.2) for _ in range(random.randint(1, 4))]
        case "const":
            return value(random, 1)
        case "pattern":
            return random.choice(PATTERNS)
        case "format":
            return random.choice(("date", "uuid", "email"))
        case "multipleOf":
            return random.choice((1, 2, 3, 0.5))
        case "required":
            return random.sample(NAMES, random.randint(1, 2))
        case "uniqueItems":
            return True
        case "properties":
            return {name: member() for name in random.sample(NAMES, random.randint(1, 3))}
        case "patternProperties":
            return {random.choice(PATTERNS): member()}
        case "propertyNames":
            return random.choice(({"pattern": random.choice(PATTERNS)}, {"maxLength": 1}, {"enum": ["a", "b"]}))
        case "dependentRequired":
            return {random.choice(NAMES): [random.choice(NAMES)]}
        case "dependentSchemas":
            return {random.choice(NAMES): subschema(random, depth - 1)}
        case "additionalProperties" | "unevaluatedProperties" | "unevaluatedItems":
            return random.random() < 0.5 and member()
        case "items" | "contains":
            return member()
        case "prefixItems":
            return [member() for _ in range(random.randint(1, 2))]
        case "anyOf" | "oneOf" | "allOf":
            return [subschema(random, depth - 1) for _ in range(random.randint(1, 3))]
        case "not" | "if" | "then" | "else":
            return subschema(random, depth - 1)
    return random.randint(0, 3)


def subschema(random, depth):
    if random.random() < 0.05 or depth < 0:
        return random.random() < 0.7
    kind = random.choice((*TYPES, "object", "object") if depth else TYPES[:5])
    node = {"type": kind} if random.random() < 0.75 else {}
    for keyword in random.choices(FOR_TYPE.get(kind, ("enum",)), k=random.randint(0, 4 if kind == "object" else 2)):
        node[keyword] = held(random, keyword, depth)
    while depth and random.random() < 0.3:
        keyword = random.choice(ANYWHERE)
        node[keyword] = held(random, keyword, depth)
    return node


def schema(random):
    root = subschema(random, 2)
    root = root if isinstance(root, dict) else {}
    if random.random() < 0.6:
        root |= {"type": "object", "properties": held(random, "properties", 2) | {"c": {"$ref": "#/$defs/shared"}}}
    return root | {"$defs": {"shared": subschema(random, 1)}}


def edited(random, original):
    copy = deepcopy(original)
    for _ in range(random.randint(1, 4)):
        _, node = random.choice(walk(copy))
        present = [keyword for keyword in node if keyword != "$defs"]
        choice = random.random()
        if present and choice < 0.3:
            del node[random.choice(present)]
        elif present and choice < 0.5 and isinstance(part := node[random.choice(present)], (list, dict)):
            if len(part) > 1:
                del part[random.choice(list(part) if isinstance(part, dict) else range(len(part)))]
        else:
            fitting = FOR_TYPE.get(str(node.get("type")), FOR_TYPE["object"])
            keyword = random.choice(fitting if random.random() < 0.6 else ANYWHERE)
            new = held(random, keyword, 1)
            node[keyword] = node.get(keyword, {}) | new if keyword == "properties" else new
    return copy
