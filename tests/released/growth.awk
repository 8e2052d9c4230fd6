# Reads abidiff's report of leaf changes, and fails unless each is a struct that has gained fields at
# its end. Any line that it does not know is a fault.

function refuse(why) {
    print type ": " why
    failed = 1
}

/^$/ || /summary:/ || /^  [0-9]+ data member insertions?:$/ { next }

/^'struct .*' changed:$/ {
    type = $2
    old_size = ""
    # Hosts index arrays of these.
    if (type == "condense_mesh_set") refuse("it may never change")
    next
}

/^  type size changed from [0-9]+ to [0-9]+ \(in bits\)$/ {
    old_size = $5
    next
}

old_size != "" && /^    '.*', at offset [0-9]+ \(in bits\)/ {
    offset = $0
    sub(/.*', at offset /, "", offset)
    if (offset + 0 < old_size + 0) refuse("a field lies within the released struct:" $0)
    next
}

{ refuse($0) }

END { exit failed }
