#!/bin/sh
# Builds DeftEval's competition folder from a checkout of https://github.com/adobe-research/deft_corpus.
# Needs tallyard on the PATH.
set -eu

fail() {
    echo "$1" >&2
    exit 1
}

[ $# -eq 2 ] || fail "usage: $0 DEFT_CHECKOUT NEW_FOLDER"
here=$(dirname "$0")
data=$1/data
folder=$2
for part in deft_files/train deft_files/dev test_files/labeled/subtask_1 test_files/labeled/subtask_2 \
    test_files/labeled/subtask_3; do
    [ -d "$data/$part" ] || fail "$data/$part is missing; is $1 a current checkout of the corpus?"
done
[ ! -e "$folder" ] || fail "$folder exists; name a new folder"

tallyard baseline defteval-convert --input "$data/deft_files/dev" --output "$folder/gold/dev"
mkdir -p "$folder/public/train" "$folder/gold/test" "$folder/inputs/dev" "$folder/inputs/test"
cp -R "$here/competition.toml" "$here/pages" "$folder"
cp "$data"/deft_files/train/*.deft "$folder/public/train"
cp "$data"/test_files/labeled/subtask_[123]/*.deft "$folder/gold/test"

# The inputs are cut from the gold, because the published ones of subtask 2 do not line up with it.
for split in dev test; do
    for gold in "$folder/gold/$split"/*.deft; do
        name=$(basename "$gold")
        case $name in
            task_1*) cut -f 1 "$gold" | sed -e 's/^"\(.*\)"$/\1/' -e 's/""/"/g' ;;
            task_2*) cut -f 1-4 "$gold" ;;
            task_3*) cut -f 1-6 "$gold" ;;
        esac > "$folder/inputs/$split/$name"
    done
done
echo "Built $folder. Next: tallyard check $folder"
