"""Seeded random trees for property tests."""

from spacy_multipointer.trees import NO_HEAD, ROOT_LABEL, DependencyTree, Node, Tree

LABELS = ("NP", "VP", "PP", "S", "AP")
FUNCTIONS = ("su", "obj1", "mod", "hd", None)


def random_tree(rng, n_words, *, continuous=False, labels=LABELS, functions=FUNCTIONS, heads=False):
    """A tree with unary chains and flat phrases; with `heads`, each phrase has a marked head."""
    nodes = [Node(n_words, function=rng.choice(functions)) for _ in range(n_words)]
    nodes.append(Node(-1, ROOT_LABEL))

    def adopt(parent, children):
        head = rng.choice(children)
        for child in children:
            nodes[child] = nodes[child]._replace(parent=parent, is_head=heads and child == head)

    loose = list(range(n_words))
    for _ in range(rng.randint(0, n_words + 1)):
        size = rng.randint(1, min(4, len(loose)))
        if not continuous and rng.random() < 0.3:
            rng.shuffle(loose)
        start = rng.randint(0, len(loose) - size)
        adopt(len(nodes), loose[start : start + size])
        loose[start : start + size] = [len(nodes)]
        nodes.append(Node(n_words, rng.choice(labels), rng.choice(functions)))
    adopt(n_words, loose)
    return Tree.build(nodes, n_words)


def random_dependencies(rng, n_words, *, labels=("nsubj", "obj", "nmod:poss", "det")):
    """A tree with one root, often non-projective."""
    order = rng.sample(range(n_words), n_words)
    heads = [NO_HEAD] * n_words
    for rank, word in enumerate(order[1:], start=1):
        heads[word] = rng.choice(order[:rank])
    return DependencyTree(
        tuple(heads), tuple("root" if head == NO_HEAD else rng.choice(labels) for head in heads)
    )
