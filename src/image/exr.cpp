// OpenEXR, through its C++ library: the C core of version 3.1 cannot read DWAA. No exception
// leaves this file.
#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstring>
#include <set>
#include <string>
#include <vector>

#include <Iex.h>
#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfIO.h>
#include <ImfInputFile.h>
#include <ImfOutputFile.h>
#include <ImfRgbaFile.h>
#include <ImfStandardAttributes.h>
#include <ImfXdr.h>

// The C headers embed a Report's atomic, which C++17 cannot spell; only pointers to it pass here.
#define _Atomic // NOLINT(bugprone-reserved-identifier)
extern "C" {
#include "image/codec.h"
}

namespace {

using Names = std::vector<std::string>;

// The library starts no threads of its own.
constexpr int no_threads = 0;

class MemoryStream : public Imf::IStream {
    const Decoding &file;
    uint64_t position = 0;
    bool overrun = false;

  public:
    explicit MemoryStream(const Decoding &from) : IStream(""), file(from) {}
    bool overran() const {
        return overrun;
    }
    uint64_t tellg() override {
        return position;
    }
    void seekg(uint64_t to) override {
        position = to;
    }
    bool read(char to[], int count) override {
        if (position > file.size || static_cast<uint64_t>(count) > file.size - position) {
            overrun = true;
            throw Iex::InputExc("early end of file");
        }
        std::copy_n(file.data + position, count, to);
        position += count;
        return position < file.size;
    }
};

class FileStream : public Imf::OStream {
    FILE *stream;

  public:
    explicit FileStream(FILE *to) : OStream(""), stream(to) {}
    uint64_t tellp() override {
        return ftello(stream);
    }
    void seekp(uint64_t to) override {
        fseeko(stream, static_cast<off_t>(to), SEEK_SET);
    }
    void write(const char from[], int count) override {
        fwrite(from, 1, count, stream);
    }
};

// Opening a file allocates by its header, so the header is read alone first.
Imf::Header peek_header(MemoryStream &stream) {
    int magic = 0, version = 0;
    Imf::Xdr::read<Imf::StreamIO>(stream, magic);
    Imf::Xdr::read<Imf::StreamIO>(stream, version);
    Imf::Header header;
    header.readFrom(stream, version);
    stream.seekg(0);
    return header;
}

// Plain RGB, else the first layer with RGB, else luminance or a lone channel; then its alpha.
Names choose_channels(const Imf::ChannelList &channels) {
    std::set<std::string> layers;
    channels.layers(layers);
    layers.insert("");
    for (const std::string &layer : layers) {
        std::string prefix = layer.empty() ? "" : layer + ".";
        for (Names names : {Names{"R", "G", "B"}, Names{"r", "g", "b"}, Names{"Y"}}) {
            for (std::string &name : names)
                name.insert(0, prefix);
            if (!std::all_of(names.begin(), names.end(),
                             [&](const std::string &name) { return channels.findChannel(name); }))
                continue;
            if (channels.findChannel(prefix + "A"))
                names.push_back(prefix + "A");
            return names;
        }
    }
    auto first = channels.begin(), second = first;
    return first != channels.end() && ++second == channels.end() ? Names{first.name()} : Names{};
}

void add_slices(Imf::FrameBuffer &buffer, const Image &image, const Names &names,
                const Imath::Box2i &window) {
    const float *first = static_cast<const float *>(image.pixels);
    for (const std::string &name : names)
        buffer.insert(name,
                      Imf::Slice::Make(Imf::FLOAT, first++, window, names.size() * sizeof(float),
                                       image_row_bytes(&image)));
}

void read_channels(MemoryStream &stream, const Names &names, Image &image) {
    Imf::InputFile input(stream, no_threads);
    const Imath::Box2i &window = input.header().dataWindow();
    Imf::FrameBuffer buffer;
    add_slices(buffer, image, names, window);
    input.setFrameBuffer(buffer);
    input.readPixels(window.min.y, window.max.y);
}

// Only the library's half-float interface rebuilds colour from subsampled chroma.
void read_luminance_and_chroma(MemoryStream &stream, Image &image) {
    Imf::RgbaInputFile input(stream, no_threads);
    const Imath::Box2i &window = input.dataWindow();
    std::vector<Imf::Rgba> row(image.width);
    input.setFrameBuffer(row.data() - window.min.x, 1, 0);
    float *to = static_cast<float *>(image.pixels);
    for (int y = window.min.y; y <= window.max.y; y++) {
        input.readPixels(y);
        for (const Imf::Rgba &pixel : row) {
            const float rgba[] = {pixel.r, pixel.g, pixel.b, pixel.a};
            to = std::copy_n(rgba, image.channels, to);
        }
    }
}

// Keeps each colour's XYZ, with no adaptation to another white.
void convert_to_rec709(const Imf::Chromaticities &primaries, Image &image) {
    const Imath::M44d matrix(Imf::RGBtoXYZ(primaries, 1) * Imf::XYZtoRGB(Imf::Chromaticities(), 1));
    float *values = static_cast<float *>(image.pixels);
    for (size_t at = 0; at < image_values(&image); at += image.channels) {
        Imath::V3d rgb;
        matrix.multDirMatrix(Imath::V3d(values[at], values[at + 1], values[at + 2]), rgb);
        for (int c = 0; c < 3; c++)
            values[at + c] = static_cast<float>(std::fmin(std::fmax(rgb[c], -FLT_MAX), FLT_MAX));
    }
}

// The library unpacks every channel, wanted or not, and a whole tile at a time.
double unpacked_bytes(const Imf::Header &header, double pixels) {
    if (header.hasTileDescription())
        pixels =
            std::max(pixels, 1.0 * header.tileDescription().xSize * header.tileDescription().ySize);
    double bytes = 0;
    for (auto channel = header.channels().begin(); channel != header.channels().end(); ++channel)
        bytes += pixels * sizeof(float);
    return bytes;
}

// For reading no more than that many rows.
bool check_limits(const Imf::Header &header, const Decoding *file, int64_t rows) {
    const Imath::Box2i &window = header.dataWindow();
    int64_t width = int64_t{window.max.x} - window.min.x + 1;
    int64_t height = int64_t{window.max.y} - window.min.y + 1;
    if (!image_check_size(width, height, file->name, file->report))
        return false;
    if (header.hasTileDescription() &&
        !image_check_size(header.tileDescription().xSize, header.tileDescription().ySize,
                          file->name, file->report))
        return false;
    return decoding_check_growth(
        file, unpacked_bytes(header, static_cast<double>(width * std::min(rows, height))));
}

bool read_picture(MemoryStream &stream, const Decoding *file, Image *image) {
    const Imf::Header header = peek_header(stream);
    if (!check_limits(header, file, MOST_PIXELS_ON_A_SIDE))
        return false;
    const Names names = choose_channels(header.channels());
    if (names.empty())
        return decoding_failed(file, "it has no channels named R, G and B, or Y");

    bool has_chroma = names[0] == "Y" && header.channels().findChannel("RY");
    const Imath::V2i size = header.dataWindow().size() + Imath::V2i(1);
    if (!image_create(image, size.x, size.y, static_cast<int>(names.size()) + (has_chroma ? 2 : 0),
                      PIXEL_F32, file->name, file->report))
        return false;
    if (has_chroma)
        read_luminance_and_chroma(stream, *image);
    else
        read_channels(stream, names, *image);
    decoding_make_finite(file, image,
                         header.channels()[names[0]].type == Imf::HALF ? HALF_MAX : FLT_MAX);
    if (image->channels >= 3 && Imf::hasChromaticities(header) &&
        Imf::chromaticities(header) != Imf::Chromaticities())
        convert_to_rec709(Imf::chromaticities(header), *image);
    return true;
}

bool read_text(MemoryStream &stream, const Decoding *file, char **text) {
    constexpr int most_rows_in_a_block = 256;
    const Imf::Header header = peek_header(stream);
    const auto *attribute = header.findTypedAttribute<Imf::StringAttribute>(METADATA_KEY);
    if (!check_limits(header, file, most_rows_in_a_block))
        return false;
    Imf::InputFile input(stream, no_threads);
    if (!input.isComplete())
        return decoding_cut_short(file);
    // The file ends with its first or last row, and reading that throws if it is not all there.
    const Imath::Box2i &window = header.dataWindow();
    const char *block = nullptr;
    int size = 0;
    input.rawPixelData(header.lineOrder() == Imf::DECREASING_Y ? window.min.y : window.max.y, block,
                       size);
    return !attribute || (*text = strdup(attribute->value().c_str())) ||
           report_no_memory(file->report);
}

// Gives `read` a stream of the file, and reports what it throws.
template <typename Read> bool read_file(const Decoding *file, Read read) try {
    MemoryStream stream(*file);
    try {
        return read(stream);
    } catch (const Iex::BaseExc &error) {
        return stream.overran() ? decoding_cut_short(file) : decoding_failed(file, error.what());
    }
} catch (const std::bad_alloc &) {
    return report_no_memory(file->report);
} catch (const std::exception &error) {
    return decoding_failed(file, error.what());
}

// False if it gave up on compressing, for being hurried.
bool write_picture(FILE *stream, const Encoding &file, Imf::Compression compression) {
    constexpr int rows_at_once = 16;
    Imf::Header header(file.image->width, file.image->height);
    header.compression() = compression;
    if (file.options.metadata)
        header.insert(METADATA_KEY, Imf::StringAttribute(file.options.metadata));
    Imf::FrameBuffer buffer;
    for (const Layer *layer = file.layers; layer < file.layers + file.layer_count; layer++) {
        Names names(layer->image->channels, layer->name ? std::string(layer->name) + "." : "");
        for (size_t c = 0; c < names.size(); c++)
            header.channels().insert(names[c] += layer->letters[c], Imf::Channel(Imf::FLOAT));
        add_slices(buffer, *layer->image, names, header.dataWindow());
    }
    FileStream adapter(stream);
    Imf::OutputFile output(adapter, header, no_threads);
    output.setFrameBuffer(buffer);
    // Where compression runs out of memory, the library stops early and says nothing. The last row
    // always completes a block.
    for (int left = file.image->height - 1; left > 0; left -= rows_at_once) {
        if (compression != Imf::NO_COMPRESSION && image_is_hurried(&file.options))
            return false;
        output.writePixels(std::min(left, rows_at_once));
    }
    uint64_t before = adapter.tellp();
    bool is_on_track = output.currentScanLine() == file.image->height - 1;
    output.writePixels(1);
    if (!is_on_track || (adapter.tellp() == before && !ferror(stream)))
        throw std::bad_alloc();
    return true;
}

} // namespace

bool decode_exr(const Decoding *file, Image *image) {
    return read_file(file, [&](MemoryStream &stream) { return read_picture(stream, file, image); });
}

bool read_exr_metadata(const Decoding *file, char **text) {
    return read_file(file, [&](MemoryStream &stream) { return read_text(stream, file, text); });
}

bool encode_exr(FILE *stream, const Encoding *file) try {
    // The second file is the longer, so it covers the first.
    return write_picture(stream, *file, Imf::ZIP_COMPRESSION) ||
           (fseek(stream, 0, SEEK_SET) == 0 && write_picture(stream, *file, Imf::NO_COMPRESSION));
} catch (const std::bad_alloc &) {
    return report_no_memory(file->report);
} catch (const std::exception &error) {
    return encoding_failed(stream, file, error.what());
}
