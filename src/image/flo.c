// Middlebury's format for optical flow: a tag, the width and height, and rows from the top.
#include <endian.h>
#include <string.h>

#include "image/codec.h"

static void put_word(uint32_t word, FILE *stream) {
    word = htole32(word);
    fwrite(&word, sizeof word, 1, stream);
}

bool encode_flo(FILE *stream, const Encoding *file) {
    const float unknown = 1e10f; // Readers take all above 1e9 for that.
    const Image *image = file->image;
    fputs("PIEH", stream);
    put_word((uint32_t)image->width, stream);
    put_word((uint32_t)image->height, stream);
    const float *values = image->pixels;
    for (size_t i = 0; i < image_values(image); i++) {
        uint32_t word;
        memcpy(&word, isnan(values[i]) ? &unknown : &values[i], sizeof word);
        put_word(word, stream);
    }
    return true;
}
