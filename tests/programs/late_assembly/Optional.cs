public class Optional;
