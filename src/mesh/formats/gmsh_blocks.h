// The sections of Gmsh 4.0 and 4.1. Nodes and elements come in blocks, one for each entity of the
// geometry, and it is the entities that belong to physical groups.
#ifndef MESH_GMSH_BLOCKS_H
#define MESH_GMSH_BLOCKS_H

#include "mesh/builder.h"

typedef struct {
    mesh_builder *builder;
    mesh_scanner *in;
    bool is_4_0;
    mesh_number_type size_type;
    mesh_numbering entities[4]; // by dimension, where each one's groups start in entity_groups
    mesh_list entity_groups;    // of int: a count, then so many physical tags, and so on
    mesh_list element_blocks;
} gmsh_block_reader;

// Returns false if the section of this name is none of its own.
bool mesh_gmsh_read_blocks(gmsh_block_reader *reader, mesh_word section);
// Labels the cells, now that all entities are known, and releases the reader.
void mesh_gmsh_finish_blocks(gmsh_block_reader *reader);

#endif
