"""Where everything lies in a result."""

from mediakin.collection import DATA as DATA

RUN = "run.json"
CLUSTERS = "clusters.json"
HIERARCHY = "hierarchy.json"
ASSIGNMENTS = "assignments.csv"
SKIPPED = "skipped.csv"
REPORT = "report.html"
MEMBERSHIPS = "memberships"
MEMBERSHIP_FILES = (f"{MEMBERSHIPS}.npy", f"{MEMBERSHIPS}.npz")  # a result has one or the other
UNFINISHED = ".mediakin-unfinished"

USER = "user"  # what the user made
HISTORY = f"{USER}/history.json"
EDITS = f"{USER}/edits.json"  # format 1 has this in place of the history
FEEDBACK = f"{USER}/search"
CLASSIFIER = f"{USER}/classifier"
LABEL_TABLE = f"{CLASSIFIER}/labels.csv"

OWN_ASSIGNMENTS = f"{DATA}/{ASSIGNMENTS}"
UNDO = f"{DATA}/undo"

# Within DATA, beside the collection's own files.
MODEL = "model"
LESSON = f"{MODEL}/lesson.npz"
SLOTS = "slots.npy"
COLUMNS = "columns.npz"
POINTS = "points"
LAYOUT = "layout.npz"
CLIP_FOLDER = "clips"
SIGNATURES = "signatures"  # of the recordings that were compared
COPIES = "copies"  # for each medium, what the search for copies has seen
INDEX = "search"

TOP_LEVEL = {RUN, CLUSTERS, HIERARCHY, ASSIGNMENTS, SKIPPED, REPORT, *MEMBERSHIP_FILES, DATA, USER}
