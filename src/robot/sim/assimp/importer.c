/* All that knows Assimp. */
#include "robot/sim/assimp/importer.h"

#include "base/alloc.h"
#include "base/module.h"

#include <assimp/cimport.h>
#include <assimp/material.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>

#include <stdlib.h>

_Static_assert(sizeof(struct aiVector3D) == sizeof(fv_point3), "Assimp must use floats");

/* "*3" is the fourth picture inside the file; some formats give such pictures names instead. */
static const struct aiTexture *embedded(const struct aiScene *scene, const struct aiString *name) {
    if (name->data[0] == '*') {
        unsigned long index = strtoul(name->data + 1, NULL, 10);
        return index < scene->mNumTextures ? scene->mTextures[index] : NULL;
    }
    for (unsigned i = 0; i < scene->mNumTextures; i++)
        if (strcmp(scene->mTextures[i]->mFilename.data, name->data) == 0)
            return scene->mTextures[i];
    return NULL;
}

static void describe_material(const struct aiScene *scene, const struct aiMesh *mesh,
                              struct aiString *name, fv_mesh_part *part) {
    const struct aiMaterial *material = scene->mMaterials[mesh->mMaterialIndex];
    struct aiColor4D colour = {0.7f, 0.7f, 0.7f, 1};
    aiGetMaterialColor(material, AI_MATKEY_COLOR_DIFFUSE, &colour);
    part->colour = (fv_point3){colour.r, colour.g, colour.b};
    if (!part->texture_points ||
        aiGetMaterialTexture(material, aiTextureType_DIFFUSE, 0, name, NULL, NULL, NULL, NULL, NULL,
                             NULL) != aiReturn_SUCCESS)
        return;
    const struct aiTexture *texture = embedded(scene, name);
    if (!texture) {
        part->picture_path = name->data;
    } else if (texture->mHeight == 0) { /* Assimp's sign for the bytes of a picture file. */
        part->picture = (const uint8_t *)texture->pcData;
        part->picture_size = texture->mWidth;
    }
}

static fv_status visit_mesh(const struct aiScene *scene, const struct aiMesh *mesh,
                            fv_mesh_visitor visit, void *context, fv_error *err) {
    FV_OWNED fv_triangle *triangles = fv_alloc(mesh->mNumFaces, sizeof *triangles);
    if (!triangles) return fv_out_of_memory(err);
    fv_mesh_part part = {.points = (const fv_point3 *)mesh->mVertices,
                         .normals = (const fv_point3 *)mesh->mNormals,
                         .texture_points = (const fv_point3 *)mesh->mTextureCoords[0],
                         .point_count = mesh->mNumVertices,
                         .triangles = triangles};
    for (unsigned i = 0; i < mesh->mNumFaces; i++)
        if (mesh->mFaces[i].mNumIndices == 3)
            memcpy(&triangles[part.triangle_count++], mesh->mFaces[i].mIndices, sizeof *triangles);
    if (part.triangle_count == 0 || !part.normals) return FV_OK;
    struct aiString name;
    describe_material(scene, mesh, &name, &part);
    return visit(context, &part, err);
}

static fv_status read_file(const char *path, fv_mesh_visitor visit, void *context, fv_error *err) {
    const struct aiScene *scene = aiImportFile(
        path, aiProcess_Triangulate | aiProcess_PreTransformVertices | aiProcess_SortByPType |
                  aiProcess_GenSmoothNormals | aiProcess_FlipUVs | aiProcess_ValidateDataStructure);
    if (!scene)
        return fv_fail(err, FV_ERR_FORMAT, "%s: cannot be read as a mesh: %s", path,
                       aiGetErrorString());
    fv_status status = FV_OK;
    for (unsigned i = 0; i < scene->mNumMeshes && status == FV_OK; i++)
        status = visit_mesh(scene, scene->mMeshes[i], visit, context, err);
    aiReleaseImport(scene);
    return status;
}

FV_MODULE_EXPORT extern const fv_importer_module fv_assimp;
const fv_importer_module fv_assimp = {read_file};
