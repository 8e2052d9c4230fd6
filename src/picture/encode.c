#include "picture/encode.h"

#include <png.h>
#include <zlib.h>

static void write_bytes(png_structp png, png_bytep bytes, size_t size) {
    fwrite(bytes, 1, size, png_get_io_ptr(png));
}

// libgd's own writer tries every filter on every row, which takes longer than drawing the picture.
static bool write_png(png_structp png, png_infop info, gdImagePtr image) {
    if (setjmp(png_jmpbuf(png))) {
        return false;
    }
    const bool little_endian = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__;
    png_set_IHDR(png, info, gdImageSX(image), gdImageSY(image), 8, PNG_COLOR_TYPE_RGB,
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_UP);
    png_set_compression_strategy(png, Z_RLE);
    png_set_rows(png, info, (png_bytepp)image->tpixels);
    png_write_png(png, info,
                  little_endian ? PNG_TRANSFORM_BGR | PNG_TRANSFORM_STRIP_FILLER_AFTER
                                : PNG_TRANSFORM_STRIP_FILLER_BEFORE,
                  NULL);
    return true;
}

bool encode_png(FILE *file, gdImagePtr image) {
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    png_set_write_fn(png, file, write_bytes, NULL);
    const bool encoded = info && write_png(png, info, image);
    png_destroy_write_struct(&png, &info);
    return encoded;
}

// Takes bytes that libgd has made, and reads their size only once it has.
static bool append(FILE *file, void *bytes, const int *size) {
    if (!bytes) {
        return false;
    }
    fwrite(bytes, 1, *size, file);
    gdFree(bytes);
    return true;
}

bool encode_gif_frame(FILE *file, gdImagePtr image, bool first, int centiseconds) {
    gdImageTrueColorToPaletteSetMethod(image, GD_QUANT_JQUANT, 0);
    gdImagePtr indexed = gdImageCreatePaletteFromTrueColor(image, 0, gdMaxColors);
    if (!indexed) {
        return false;
    }
    int size = 0;
    const bool appended =
        (!first || append(file, gdImageGifAnimBeginPtr(indexed, &size, 0, 0), &size)) &&
        append(file,
               gdImageGifAnimAddPtr(indexed, &size, 1, 0, 0, centiseconds, gdDisposalNone, NULL),
               &size);
    gdImageDestroy(indexed);
    return appended;
}

bool encode_gif_end(FILE *file) {
    int size = 0;
    return append(file, gdImageGifAnimEndPtr(&size), &size);
}
